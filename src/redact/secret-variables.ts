import { REDACTED } from "../model/placeholders.ts";
import type { Environment } from "../model/processes.ts";
import { looksSecret } from "./secret-names.ts";

const SHORTEST = 8;
/** Numbers, switches and the passwords of tutorials also turn up in prompts, where they are no secret. */
const PLAIN =
  /^(?:[-+]?[\d.,_]+|true|false|yes|no|on|off|(?:dis|en)abled|required|optional|undefined|postgres|password|changeme)$/i;
/** Names of settings about a credential, rather than of one. */
const SETTING =
  /_(?:FILE|PATH|DIR|SOCK|URL|URI|ENDPOINT|HOST|DOMAIN|NAME|TYPE|MODE|METHOD|PROVIDER|REGION|HEADER|PREFIX|LIMIT|USER|USERNAME|ENV|VAR|MODEL|ENCODING|SCHEME|ALGORITHM|BACKEND|FIELD)$|(?:^|_)(?:SORT|PARTITION)_KEY$|^GIT_CONFIG_KEY_/i;
const URL_PASSWORD = /^([a-z][\w+.:-]*:\/\/[^:/@\s]*:)([^/\s]+)@/i;

/** Whether a value can be replaced wherever it appears, without harm to other text. */
export function isDistinctive(value: string): boolean {
  return value.length >= SHORTEST && !PLAIN.test(value) && !value.includes(REDACTED);
}

export function urlPassword(value: string): string | undefined {
  return URL_PASSWORD.exec(value)?.[2];
}

export function withUrlPassword(url: string, password: string): string {
  return url.replace(URL_PASSWORD, (_, start: string) => `${start}${password}@`);
}

/**
 * The secret in each variable that has one: its value, or the password of its URL. A short value is listed, since a
 * program may need the variable to be set, though it is not searched for.
 */
export function secretVariables(
  env: Environment,
  isPath: (value: string) => boolean = () => false,
): Map<string, string> {
  const secrets = new Map<string, string>();
  // Sorted, so that a value which two variables share gets the same name every time.
  for (const name of Object.keys(env).sort()) {
    const value = env[name]?.trim() ?? "";
    const password = urlPassword(value);
    if (password !== undefined) secrets.set(name, percentDecoded(password));
    else if (looksSecret(name) && !SETTING.test(name) && value !== "") {
      const plain = PLAIN.test(value) && !/(?:PASSWORD|API_?KEY)$/i.test(name);
      if (!plain && !isPath(value)) secrets.set(name, value);
    }
  }
  return secrets;
}

function percentDecoded(text: string): string {
  try {
    return decodeURIComponent(text);
  } catch {
    return text;
  }
}
