import { BUNDLE_VARIABLES, EXTRA_ROOT_VARIABLES, toolVariablesInUse } from "../../session/trust.ts";
import type { Wiring, WiringContext } from "./wiring.ts";

const PROXY_VARIABLES = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"];

export const BUNDLE_FILE = "bundle.pem";

/** Some client or other prefers each of these to the variables that we set. */
export const PROXY_SETTING =
  /^(?:(?:npm_config_|global_agent_|yarn_)?(?:https?|no|all|wss?|grpc|no_grpc|socks)_proxy|npm_config_(?:no)?proxy)$/i;

/** For every client that follows the usual variables for a proxy and for trusted roots. */
export function proxyVariables({ inherited, proxy, trust, files, folder }: WiringContext): Wiring {
  const bundle = folder.write(BUNDLE_FILE, proxy.certificate + trust.all);
  // Apart from the bundle, since Node takes long to load a large file of extra roots.
  const extra = folder.write("extra.pem", proxy.certificate + trust.extra);
  const set: Record<string, string> = {};
  for (const name of PROXY_VARIABLES) set[name] = proxy.url;
  for (const name of [...BUNDLE_VARIABLES, ...toolVariablesInUse(files, inherited)]) set[name] = bundle;
  for (const name of EXTRA_ROOT_VARIABLES) set[name] = extra;
  return { set };
}
