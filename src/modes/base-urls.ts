// SDKs take their base URL from a variable, and a replay on another machine may not have it. The recording keeps no
// such value, since a URL's path can be a credential. It keeps each variable's name with a 16-bit check of its value,
// which is enough to pick the base out of the URL of a call that is in the file anyway.
import { basesOf, isUnder, tidyUrl } from "../match/url-prefix.ts";
import { encodeUtf8 } from "../model/bytes.ts";
import type { StartEvent } from "../model/events.ts";
import { checkOf } from "../model/placeholders.ts";
import type { Environment } from "../model/processes.ts";
import type { BaseUrlChange, Divergence } from "../model/report.ts";
import { type Call, isHttp } from "../model/run.ts";
import type { SecretVariable } from "../model/secret-variable.ts";
import type { Progress } from "./progress.ts";

/** A file may come from anyone, and the report offers a command that sets the variable. So it must be named as one. */
const SETTING = /^(?!\d)\w*(?:URL|URI|BASE|ENDPOINT|HOST|SERVER|ADDR|API|GATEWAY|ORIGIN)\w*$/i;
const NO_SETTING = /PROXY|^(?:npm_|pip_|uv_|git_|ld_|dyld_|bun_|deno_|node_|python|codeinstances_)/i;
/** For a variable that the recorder didn't see, such as one from a `.env` file: what each SDK uses without it. */
const SDK_DEFAULTS: Environment = {
  OPENAI_BASE_URL: "https://api.openai.com/v1",
  ANTHROPIC_BASE_URL: "https://api.anthropic.com",
};
const MOST_CALLS_SEARCHED = 1000;

/** For the start event. Of a variable that is known to be secret, not even a check is kept. */
export function baseUrlChecks(env: Environment, secrets: readonly SecretVariable[] = []): StartEvent["baseUrls"] {
  const open = baseUrlsIn(env).filter(([name]) => !secrets.some((secret) => secret.name === name));
  const checks = open.map(([name, base]) => [name, baseCheck(base)] as const);
  return checks.length > 0 ? Object.fromEntries(checks) : undefined;
}

/** For a run that has ended, and had the environment `env`. */
export function changedBaseUrls({ baseUrls = {} }: StartEvent, env: Environment, progress: Progress): BaseUrlChange[] {
  const { divergences, missing, ledger } = progress;
  const now = new Map(baseUrlsIn(env));
  const missed = divergences.flatMap((one) => ("request" in one ? one.request.url : []));
  const asked = [...urlsOf([...ledger.used]), ...missed];
  const neverAsked = [...new Set(urlsOf(missing).flatMap(basesOf))];
  const changes = Object.entries(baseUrls).flatMap(([variable, check]) => {
    const recorded = neverAsked.find((base) => baseCheck(base) === check);
    if (!recorded || !isSetting(variable) || now.get(variable) === recorded) return [];
    const base = now.get(variable);
    const ledAstray = base !== undefined && missed.some((url) => isUnder(base, url));
    // The program may find its way there without the variable.
    if (!ledAstray && asked.some((url) => isUnder(recorded, url))) return [];
    const state = env[variable] ? "has another value" : "isn't set";
    const message = `${variable} was ${recorded} when recorded, and ${state} now (record --env ${variable} keeps it)`;
    return [{ variable, recorded, message }];
  });
  if (changes.length > 0) return changes;
  const change = changeIn(divergences[0], now, baseUrls);
  // Where the program still calls that server, it is only this request that has changed.
  return change && !asked.some((url) => isUnder(change.recorded, url)) ? [change] : [];
}

/** Goes by the request alone: it ends as the nearest call does, but begins differently. */
function changeIn(
  miss: Divergence | undefined,
  now: ReadonlyMap<string, string>,
  checks: NonNullable<StartEvent["baseUrls"]>,
): BaseUrlChange | undefined {
  if (miss?.kind !== "unknown-request" || miss.nearest?.method !== miss.request.method) return undefined;
  const [live, before] = [tidyUrl(miss.request.url), tidyUrl(miss.nearest.url)];
  if (!live || !before || live === before) return undefined;
  const recordedFor = (base: string): string | undefined => {
    const rest = live.slice(base.length);
    return isUnder(base, live) && before.endsWith(rest)
      ? tidyUrl(before.slice(0, before.length - rest.length))
      : undefined;
  };
  for (const [variable, base] of [...now, ...Object.entries(SDK_DEFAULTS).filter(([name]) => !now.has(name))]) {
    const recorded = recordedFor(base);
    if (!recorded) continue;
    // It has the value that it had, so the program chose another server.
    if (checks[variable] === baseCheck(base)) return undefined;
    const state = now.has(variable) ? `${variable} leads elsewhere` : `${variable} isn't set`;
    return { variable, recorded, message: `the recorded calls went to the base URL ${recorded}, but ${state}` };
  }
  const [origin = "", ...deeper] = basesOf(live);
  if (isUnder(origin, before)) return undefined;
  // At least the last step of the path must be shared.
  const [recorded] = [origin, ...deeper].slice(0, -1).flatMap((base) => recordedFor(base) ?? []);
  if (!recorded) return undefined;
  return {
    recorded,
    message: `the recorded calls went to the base URL ${recorded}; look for a setting that differs here`,
  };
}

function urlsOf(calls: readonly Call[]): string[] {
  return calls.slice(0, MOST_CALLS_SEARCHED).flatMap((call) => (isHttp(call) ? call.request.url : []));
}

function baseUrlsIn(env: Environment): [name: string, base: string][] {
  return Object.entries(env).flatMap(([name, value]): [string, string][] => {
    if (!isSetting(name)) return [];
    // OLLAMA_HOST and its like may leave out the scheme.
    const base = tidyUrl(/^[\w.-]+:\d+$/.test(value) ? `http://${value}` : value);
    return base ? [[name, base]] : [];
  });
}

function isSetting(name: string): boolean {
  return SETTING.test(name) && !NO_SETTING.test(name);
}

/** FNV-1a, folded to 16 bits. */
function baseCheck(base: string): number {
  return Number.parseInt(checkOf(encodeUtf8(base), 4), 16);
}
