import { decodeUtf8 } from "../model/bytes.ts";
import type { Files, TemporaryFolder } from "../model/files.ts";
import type { Environment } from "../model/processes.ts";
import type { RunningProxy } from "../proxy/proxy.ts";
import { BUNDLE_VARIABLES, EXTRA_ROOT_VARIABLES, type Trust } from "./trust.ts";

const PROXY_VARIABLES = ["http_proxy", "https_proxy", "HTTP_PROXY", "HTTPS_PROXY"];

/** Some client or other prefers each of these to the variables that we set. */
export const PROXY_SETTING =
  /^(?:(?:npm_config_|global_agent_|yarn_)?(?:https?|no|all|wss?|grpc|no_grpc|socks)_proxy|npm_config_(?:no)?proxy)$/i;

export interface Wiring {
  readonly proxy: RunningProxy;
  readonly trust: Trust;
  readonly files: Files;
  readonly folder: TemporaryFolder;
}

/** The environment that sends a program's calls to the proxy, and makes it trust the proxy's authority. */
export function programEnvironment(inherited: Environment, { proxy, trust, files, folder }: Wiring): Environment {
  const env = Object.fromEntries(Object.entries(inherited).filter(([name]) => !PROXY_SETTING.test(name)));
  const bundle = folder.write("bundle.pem", proxy.certificate + trust.all);
  // Apart from the bundle, since Node takes long to load a large file of extra roots.
  const extra = folder.write("extra.pem", proxy.certificate + trust.extra);
  for (const name of PROXY_VARIABLES) env[name] = proxy.url;
  for (const name of BUNDLE_VARIABLES) env[name] = bundle;
  for (const name of EXTRA_ROOT_VARIABLES) env[name] = extra;
  env.NODE_USE_ENV_PROXY = "1";
  const wgetrc = inherited.WGETRC ?? `${inherited.HOME}/.wgetrc`;
  const ownSettings = files.kindOf(wgetrc) === "file" ? decodeUtf8(files.read(wgetrc)) : "";
  const ourSettings = [
    `ca_certificate = ${bundle}`,
    "use_proxy = on",
    `http_proxy = ${proxy.url}`,
    `https_proxy = ${proxy.url}`,
  ];
  env.WGETRC = folder.write("wgetrc", [ownSettings, ...ourSettings, ""].join("\n"));
  return env;
}
