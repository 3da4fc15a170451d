import { decodeUtf8 } from "../../model/bytes.ts";
import { BUNDLE_VARIABLES, EXTRA_ROOT_VARIABLES } from "../trust.ts";
import type { Wiring, WiringContext } from "./wiring.ts";

const PROXY_VARIABLES = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"];

/** Some client or other prefers each of these to the variables that we set. */
export const PROXY_SETTING =
  /^(?:(?:npm_config_|global_agent_|yarn_)?(?:https?|no|all|wss?|grpc|no_grpc|socks)_proxy|npm_config_(?:no)?proxy)$/i;

/** For every client that follows the usual variables for a proxy and for trusted roots. */
export function proxyVariables({ inherited, proxy, trust, files, folder }: WiringContext): Wiring {
  const bundle = folder.write("bundle.pem", proxy.certificate + trust.all);
  // Apart from the bundle, since Node takes long to load a large file of extra roots.
  const extra = folder.write("extra.pem", proxy.certificate + trust.extra);
  const set: Record<string, string> = {};
  for (const name of PROXY_VARIABLES) set[name] = proxy.url;
  for (const name of BUNDLE_VARIABLES) set[name] = bundle;
  for (const name of EXTRA_ROOT_VARIABLES) set[name] = extra;
  const wgetrc = inherited.WGETRC ?? `${inherited.HOME}/.wgetrc`;
  const own = files.kindOf(wgetrc) === "file" ? decodeUtf8(files.read(wgetrc)).replace(/^\uFEFF/, "") : "";
  const { username, password } = new URL(proxy.url);
  // The last line for a setting wins, and wget prefers these to the variables and to a credential in the URL.
  const ours = [
    `ca_certificate = ${bundle}`,
    "use_proxy = on",
    `http_proxy = ${proxy.url}`,
    `https_proxy = ${proxy.url}`,
    "no_proxy =",
    `proxy_user = ${username}`,
    `proxy_password = ${password}`,
  ];
  set.WGETRC = folder.write("wgetrc", [own, ...ours, ""].join("\n"));
  return { set };
}
