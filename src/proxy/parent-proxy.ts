import { type Endpoint, splitUrl } from "../model/address.ts";
import { decodeLatin1, encodeBase64, encodeLatin1, encodeUtf8 } from "../model/bytes.ts";
import { CodeInstancesError } from "../model/errors.ts";
import { parseHostPattern } from "../model/host-pattern.ts";
import type { Header } from "../model/http.ts";
import type { Environment } from "../model/processes.ts";

/** A proxy that the program would have used without us. */
export interface ParentProxy {
  readonly endpoint: Endpoint;
  readonly secure: boolean;
  /** `Proxy-Authorization`, if its URL had credentials. */
  readonly headers: readonly Header[];
}

export type ParentProxyFinder = (scheme: "http" | "https", endpoint: Endpoint) => ParentProxy | undefined;

export function parentProxies(env: Environment): ParentProxyFinder {
  const parents = { http: parentFrom(env, "http_proxy"), https: parentFrom(env, "https_proxy") };
  const exempt = (env.no_proxy || env.NO_PROXY || "").split(/[\s,]+/).map(parseHostPattern);
  return (scheme, endpoint) => (exempt.some((matches) => matches?.(endpoint)) ? undefined : parents[scheme]);
}

export function namesProxy(env: Environment): boolean {
  return parentFrom(env, "http_proxy") !== undefined || parentFrom(env, "https_proxy") !== undefined;
}

function parentFrom(env: Environment, variable: string): ParentProxy | undefined {
  const name = [variable, variable.toUpperCase(), "all_proxy", "ALL_PROXY"].find((candidate) => env[candidate]?.trim());
  if (name === undefined) return undefined;
  const value = env[name]?.trim() ?? "";
  const written = value.includes("://") ? value : `http://${value}`;
  const url = splitUrl(written);
  if (!url || (url.scheme !== "http" && url.scheme !== "https")) {
    // The value may hold a password, so it stays out of the message.
    throw new CodeInstancesError(
      "usage",
      `${name} isn't an http:// or https:// proxy URL, so calls can't go through it`,
    );
  }
  const user = /:\/\/([^/?#]*)@/.exec(written)?.[1];
  const headers: Header[] = user ? [["Proxy-Authorization", basicCredential(user)]] : [];
  return { endpoint: { host: url.host, port: url.port }, secure: url.scheme === "https", headers };
}

/** From the `user:password` of a URL. */
export function basicCredential(userInfo: string): string {
  const bytes = decodeLatin1(encodeUtf8(userInfo.includes(":") ? userInfo : `${userInfo}:`));
  const unescaped = bytes.replace(/%([0-9a-f]{2})/gi, (_, hex: string) =>
    String.fromCharCode(Number.parseInt(hex, 16)),
  );
  return `Basic ${encodeBase64(encodeLatin1(unescaped))}`;
}
