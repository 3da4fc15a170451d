// The credentials in the head of a request that the program serves. A replay sends it again, so each keeps its shape.
import { decodeBase64, decodeLatin1, encodeBase64, encodeLatin1 } from "../model/bytes.ts";
import type { Header } from "../model/http.ts";
import { isSettingCookie, redactHeaders } from "./headers.ts";
import type { KnownSecrets } from "./known-secrets.ts";
import type { Replacements } from "./replacements.ts";
import { certaintyOf } from "./secret-names.ts";
import { couldBeToken } from "./value-kinds.ts";

const BASIC = /^basic ((?:[A-Za-z\d+/]{4})*(?:[A-Za-z\d+/]{2}==|[A-Za-z\d+/]{3}=)?)$/i;
/** Such as `X-Hub-Signature-256` and `X-Shopify-Hmac-Sha256`. Whoever has one can send its webhook again. */
const SIGNATURE_HEADER = /(?:signature|hmac)(?:-(?:sha-?)?\d+|-ed25519)?$/i;
const LOGIN_PARAMETER = /^(?:jwt|hmac|ticket|sid|(?:j|php)?sess(?:ion)?_?(?:id)?)$/i;
const PARAMETER = /(?<=[?&])([\w.-]+)=([^&#]+)/g;

/** The user's name and password of an `Authorization` header's value, if it has them. */
export function basicLoginIn(value: string): string | undefined {
  const encoded = BASIC.exec(value)?.[1];
  const login = encoded && decodeLatin1(decodeBase64(encoded));
  return login?.includes(":") ? login : undefined;
}

/** For a parameter of a served request's query or route. */
export function isCredentialParameter(name: string, value: string): boolean {
  return (certaintyOf(name, value) === "sure" || LOGIN_PARAMETER.test(name)) && couldBeToken(value);
}

export class ServedCredentials {
  readonly #secrets: KnownSecrets;
  readonly #replacements: Replacements;

  constructor(secrets: KnownSecrets, replacements: Replacements) {
    this.#secrets = secrets;
    this.#replacements = replacements;
  }

  inHeaders(headers: readonly Header[]): Header[] {
    return headers.flatMap(([name, value]): Header[] => {
      const login = basicLoginIn(value);
      if (login) return [[name, this.#inLogin(value, login)]];
      if (SIGNATURE_HEADER.test(name)) return [[name, this.#replace(value)]];
      return redactHeaders([[name, value]], (credential, cookieName) =>
        cookieName !== undefined && isSettingCookie(cookieName, credential) ? credential : this.#replace(credential),
      );
    });
  }

  /** A link in an email, or the way back from a login, has its token under a name that no API uses. */
  inQuery(url: string): string {
    const isLoginCallback = /[?&]state=/.test(url);
    return url.replace(PARAMETER, (parameter, name: string, value: string) => {
      const isCode = isLoginCallback && name === "code" && couldBeToken(value);
      return isCode || isCredentialParameter(name, value) ? `${name}=${this.#replace(value)}` : parameter;
    });
  }

  /** The server decodes this, and may pass the password on. Where there is none, the user's name is a key. */
  #inLogin(value: string, login: string): string {
    const colon = login.indexOf(":");
    const [user, password] = [login.slice(0, colon), login.slice(colon + 1)];
    const isKey = user !== "" && (password.length <= 1 || (couldBeToken(user) && !user.includes("@")));
    const kept = `${isKey ? this.#replace(user) : user}:${password && this.#replace(password)}`;
    if (kept === login) return value;
    const [scheme, encoded = ""] = value.split(" ");
    const replacement = encodeBase64(encodeLatin1(kept));
    this.#secrets.remember(encoded, replacement);
    return `${scheme} ${replacement}`;
  }

  #replace(credential: string): string {
    return this.#replacements.received.replace(credential, "credential");
  }
}
