import type { Environment } from "../../model/processes.ts";
import { java } from "./java.ts";
import { javascript } from "./javascript.ts";
import { PROXY_SETTING, proxyVariables } from "./proxy-variables.ts";
import { python } from "./python.ts";
import { curl, wget } from "./rc-files.ts";
import { type Prefix, SETTINGS_FILE, type ShimSettings, type Wiring, type WiringContext } from "./wiring.ts";

const CLIENTS: readonly ((context: WiringContext) => Wiring | Promise<Wiring>)[] = [
  proxyVariables,
  wget,
  curl,
  python,
  javascript,
  java,
];

/** The environment that sends a program's calls to the proxy, and makes it trust the proxy's authority. */
export async function programEnvironment(context: WiringContext): Promise<Environment> {
  const { mode, inherited, proxy, folder, shims, values } = context;
  const wirings = await Promise.all(CLIENTS.map((wire) => wire(context)));
  const set: Record<string, string> = Object.assign({}, ...wirings.map((wiring) => wiring.set));
  const prepend: Record<string, Prefix> = Object.assign({}, ...wirings.map((wiring) => wiring.prepend));
  // The gate reads this too.
  const certificate = folder.write("authority.pem", proxy.certificate);
  if (shims) {
    set.CODEINSTANCES_SETTINGS = `${folder.path}/${SETTINGS_FILE}`;
    const settings: ShimSettings = {
      version: 1,
      mode,
      folder: folder.path,
      proxy: { host: "127.0.0.1", port: proxy.port, authorization: proxy.authorization },
      certificate,
      proxied: context.proxied,
      gated: context.gated,
      set,
      prepend,
      defaults: values?.defaults ?? {},
      values: values?.settings,
      scopes: context.scopes,
      sources: context.sources,
      started: context.started,
      tools: context.commands?.settings(context, { set: { ...values?.env, ...set }, prepend }),
    };
    folder.write(SETTINGS_FILE, JSON.stringify(settings));
    folder.makeFolder("shims");
  }
  const kept = Object.entries(inherited).filter(
    ([name]) => !PROXY_SETTING.test(name) && !/^CODEINSTANCES_(?:SETTINGS|PARENT|SCOPE)$/.test(name),
  );
  const env = { ...Object.fromEntries(kept), ...values?.env, ...set };
  for (const [name, { value, separator }] of Object.entries(prepend)) {
    env[name] = env[name] ? value + separator + env[name] : value;
  }
  return env;
}
