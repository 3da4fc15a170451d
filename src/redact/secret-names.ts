// Names that mean a credential: of fields, and of variables.
import { couldBeToken, isAddress, isPathLike } from "./value-kinds.ts";

/** `sure`: it is a credential, and may differ between runs. `guess`: it is hidden, but a change must be noticed. */
export type Certainty = "sure" | "guess";

/** The source of a pattern for fields that hold a credential. `_` also stands for `-` and for nothing. */
export const CREDENTIAL_FIELD = (
  "api_(?:key|token|secret)|(?:access|refresh|id|auth|authorization|bearer|bot|session|security|subject)_token|" +
  "(?:client|app|consumer|signing|webhook)_secret|client_assertion|code_verifier|" +
  "(?:secret|secret_access|shared_access|private|subscription)_key|password|passwd|passphrase"
).replaceAll("_", "[-_]?");

const SECRET_WORD =
  /(?:^|_)(?:(?:API|ACCESS|PRIVATE|SECRET|AUTH)?(?:KEY|TOKEN)|SECRETS?|PASS(?:WORD|WD|PHRASE)?|PGPASSWORD|CREDENTIALS?|AUTH|PAT|DSN)(?:_|\d*$)|[^_]_PWD?$|(?:^|_)(?:AUTHORIZATION|COOKIES?)$/;
const SURE_WORD =
  /API_?(?:KEY|TOKEN)|PASS(?:WORD|WD|PHRASE)|(?:ACCESS|ACCOUNT|PRIVATE|SECRET|SIGNING|ENCRYPTION|MASTER|LICENSE|SUBSCRIPTION)_?KEY|(?:SECRETS?|CREDENTIALS?|PASS|PWD?|PAT|DSN)(?:_(?:JSON|B(?:ASE)?64))?_?\d*$/;
/** After such a word, the rest of a name may say which credential it is, or that it is only about one. */
const ENDS_IN_SECRET_WORD =
  /(?:KEY|TOKEN|PASS(?:WORD|WD|PHRASE)?|SECRETS?|CREDENTIALS?|PWD?|PAT|DSN|KEY_ID|KEY_BASE)(?:_(?:JSON|B(?:ASE)?64))?_?\d*$/;
/** These name a column or an object, unless the value is one that a machine has issued. */
const KEY_OF_DATA = /(?:^|_)(?:PRIMARY|FOREIGN|ROW|OBJECT|ROUTING|PROJECT|ISSUE)_KEY$/;
/** Tokens that mark a place in a list or a text. */
const MARKER = /(?:PAGE|PAGINATION|NEXT|CONTINUATION|RESUME|SYNC|CURSOR|IDEMPOTENCY|START|STOP|END|BOS|EOS|PAD)_?TOKEN/;
/** Names of settings about a credential, rather than of one. */
const SETTING =
  /(?:^|_)(?:FILE|PATH|DIR|SOCK|URL|URI|ENDPOINT|HOST|DOMAIN|NAME|TYPE|MODE|METHOD|PROVIDER|REGION|HEADER|PREFIX|LIMIT|USER|USERNAME|EMAIL|ENV|VAR|MODEL|ENCODING|SCHEME|ALGORITHM|BACKEND|FIELD|COLUMN|POLICY|STRATEGY|SCOPES?|AUDIENCE|ISSUER|SUBJECT|LABEL|FORMAT|TTL)$|(?:^|_)(?:SORT|PARTITION)_KEY$|^GIT_CONFIG_KEY_|(?:^|_)REQUIRE_AUTH$/;

/** `clientSecret` and `client-secret` as `CLIENT_SECRET`. */
function spelledAsVariable(name: string): string {
  return name.replace(/(?<=[a-z])(?=[A-Z])|[.-]/g, "_").toUpperCase();
}

export function isSettingName(name: string): boolean {
  return SETTING.test(spelledAsVariable(name));
}

/** Whether a variable's name suggests that it holds a credential. */
export function looksSecret(name: string): boolean {
  return SECRET_WORD.test(spelledAsVariable(name)) && !isSettingName(name);
}

/** Undefined if the variable holds no secret, as far as its name and the look of its value tell. */
export function certaintyOf(name: string, value: string): Certainty | undefined {
  if (!looksSecret(name)) return undefined;
  const spelled = spelledAsVariable(name);
  if (isAddress(value) || (KEY_OF_DATA.test(spelled) && !couldBeToken(value))) return undefined;
  // `DB_SECRET=prod/db` says where a secret is kept.
  if (/SECRETS?$/.test(spelled) && value.includes("/") && isPathLike(value)) return "guess";
  if (SURE_WORD.test(spelled)) return ENDS_IN_SECRET_WORD.test(spelled) || couldBeToken(value) ? "sure" : "guess";
  if (/(?:TOKEN|AUTH|AUTHORIZATION)\d*$/.test(spelled) && !MARKER.test(spelled) && couldBeToken(value)) return "sure";
  return isPathLike(value) ? undefined : "guess";
}
