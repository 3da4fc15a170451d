import { type Endpoint, isIpAddress, isLoopback, isUnixSocket, splitUrl } from "../../../model/address.ts";
import type { ClientPolicy, Launch } from "../../../model/client-policy.ts";

type Options = Readonly<Record<string, string | undefined>>;

const VARIABLES = {
  host: "PGHOST",
  port: "PGPORT",
  sslmode: "PGSSLMODE",
  sslrootcert: "PGSSLROOTCERT",
  sslcert: "PGSSLCERT",
  channel_binding: "PGCHANNELBINDING",
  require_auth: "PGREQUIREAUTH",
};
const URLS = /\bpostgres(?:ql)?(?:\+\w+)?:\/\/[^\s"']+/g;
const KEYWORD = new RegExp(`\\b(${Object.entries(VARIABLES).flat().join("|")}) *= *'?([^\\s'";]+)`, "g");
const CARELESS_MODES = ["allow", "prefer", "require"];

/** Reads libpq's settings for one server out of variables, URLs and `key=value` strings. Most other clients share them. */
export function expectedClient({ env, command }: Launch, endpoint: Endpoint): ClientPolicy {
  const defaults = Object.fromEntries(Object.entries(VARIABLES).map(([key, name]) => [key, env[name]]));
  const written = [...command, ...Object.values(env)].flatMap((text = "") => optionsIn(text));
  const fitting = written.map((options) => ({ ...defaults, ...options })).filter((options) => isFor(options, endpoint));
  // The variables by themselves count only where nothing more is said of this server.
  const candidates = fitting.length > 0 ? fitting : [defaults];
  if (candidates.some(({ channel_binding, require_auth }) => channel_binding === "require" || require_auth))
    return { obstacle: "channel-binding" };
  if (candidates.some(({ sslcert }) => sslcert)) return { obstacle: "client-certificate" };
  const isCareless = candidates.every(
    ({ sslmode = "", sslrootcert }) => CARELESS_MODES.includes(sslmode) && !sslrootcert,
  );
  return isCareless ? { tolerates: "issuer", isGuess: true } : {};
}

function optionsIn(text: string): Options[] {
  const fromUrls = (text.match(URLS) ?? []).map((url): Options => {
    const { host, port } = splitUrl(url.replace(/^[^:]+/, "http")) ?? {};
    const query = new URLSearchParams(/\?(.*)/.exec(url)?.[1]);
    // Read as HTTP's, a URL with no port has 80.
    return { ...(host && { host }), ...(port && port !== 80 && { port: `${port}` }), ...Object.fromEntries(query) };
  });
  const keywords = Array.from(text.replace(URLS, "").matchAll(KEYWORD), ([, name = "", value]) => [keyOf(name), value]);
  return keywords.length > 0 ? [...fromUrls, Object.fromEntries(keywords)] : fromUrls;
}

function keyOf(name: string): string {
  return Object.entries(VARIABLES).find(([, variable]) => variable === name)?.[0] ?? name;
}

/** What isn't said may be given in some other way, such as psql's `-h` and `-p`, and so fits any server. */
function isFor({ host, port }: Options, endpoint: Endpoint): boolean {
  if (isUnixSocket(endpoint)) return !host || endpoint.host.startsWith(`unix:${host}`);
  if (port && !port.split(",").includes(`${endpoint.port}`)) return false;
  const isSame = (name: string): boolean =>
    name === endpoint.host ||
    (isLoopback(name) ? isLoopback(endpoint.host) : !isIpAddress(name) && isIpAddress(endpoint.host));
  return !host || host.toLowerCase().split(",").some(isSame);
}
