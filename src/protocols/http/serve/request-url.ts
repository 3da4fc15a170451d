import { formatEndpoint, formatOrigin, isIpAddress, parseEndpoint, splitUrl } from "../../../model/address.ts";
import type { RequestHead } from "../../../model/http.ts";
import type { Route } from "../../wire-format.ts";

/** Where a request in a tunnel goes, from its `Host` or `:authority` and its target. */
export function requestUrl(
  { endpoint, secure }: Route,
  authority: string | undefined,
  target: string,
): Pick<RequestHead, "url" | "via"> {
  if (splitUrl(target)) return { url: target };
  // A program that looked the name up itself connects by address, which may be another one tomorrow.
  const host = (isIpAddress(endpoint.host) && parseEndpoint(authority ?? "", 0)?.host) || endpoint.host;
  const url = formatOrigin(secure ? "https" : "http", { ...endpoint, host }) + target.replace(/^\/?/, "/");
  return host === endpoint.host ? { url } : { url, via: formatEndpoint(endpoint) };
}
