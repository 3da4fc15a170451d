/** What a file keeps of a variable that held a secret. */
export interface SecretVariable {
  readonly name: string;
  /** What replay sets it to: its value with a placeholder for each secret in it. */
  readonly value: string;
  /** Those placeholders, in order. They also stand wherever the run repeated the secrets. */
  readonly placeholders: readonly string[];
  /** Its name only hints at a secret. Its placeholders then have a check, and replay leaves another value in place. */
  readonly guessed?: boolean;
  /** A secret in it was too plain to search for, so the file has that wherever the program put it. */
  readonly unsearched?: boolean;
  /** The variable holds `value` in base64. */
  readonly base64?: boolean;
  /** By placeholder: the kind of private key that it stands for, as `PrivateKeys` names it. */
  readonly keyKinds?: Readonly<Record<string, string>>;
  /** Absent if the run was started with it. */
  readonly setBy?: "command" | "program" | "file";
  /** The `.env` file that held it, from the run's folder. */
  readonly file?: string;
}

/** Such as `.env`, `.env.local` and `prod.env`, but not an example of one. */
export function isEnvFile(path: string): boolean {
  const name = path.slice(path.lastIndexOf("/") + 1);
  return /^\.env(?:\.[\w.-]+)?$|\.env$/i.test(name) && !/example|sample|template|dist|defaults/i.test(name);
}

/** A program that parses a private key needs a real one on replay, so it is given one that opens nothing. */
export interface PrivateKeys {
  /** Such as `rsa 2048`. Undefined for a key that can't be read, as an encrypted one can't. */
  kindOf(pem: string): string | undefined;
  /** A new key as PEM with this label, such as `RSA PRIVATE KEY`. Undefined if there can be no such key. */
  make(kind: string, label: string): string | undefined;
}
