import { formatOrigin, isIpAddress, parseEndpoint, splitUrl } from "../../../model/address.ts";
import type { Route } from "../../wire-format.ts";

/** The whole URL of a request in a tunnel, from its `Host` or `:authority` and its target. */
export function requestUrl({ endpoint, secure }: Route, authority: string | undefined, target: string): string {
  if (splitUrl(target)) return target;
  // A program that looked the name up itself connects by address, which may be another one tomorrow.
  const host = (isIpAddress(endpoint.host) && parseEndpoint(authority ?? "", 0)?.host) || endpoint.host;
  return formatOrigin(secure ? "https" : "http", { ...endpoint, host }) + target.replace(/^\/?/, "/");
}
