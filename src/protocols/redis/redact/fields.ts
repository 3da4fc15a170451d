import { decodeLatin1, encodeLatin1 } from "../../../model/bytes.ts";

/** The last part of a key such as `user:7:access_token`, if that could be a credential's name. */
const TELLING_NAME = /(?:^|[:/])([\w.-]{0,60}(?:key|token|secret|pass(?:word|wd|phrase)|ion|verifier))$/i;
/** A document or a counter that is kept under such a name is no credential, and a program would fail to read a placeholder. */
const ONE_VALUE = /^(?!\d{1,5}$|[[{"])[ -~\n]{1,4096}$/;

/** Judges the value of a key or of a hash's field as a member of JSON with that name is judged. Both are byte text. */
export function redactField(name: string, value: string, redactJson: (json: Uint8Array) => Uint8Array): string {
  const member = TELLING_NAME.exec(name.slice(-128))?.[1];
  if (member === undefined || !ONE_VALUE.test(value)) return value;
  const start = `{"${member}":`;
  const redacted = decodeLatin1(redactJson(encodeLatin1(`${start}${JSON.stringify(value)}}`)));
  try {
    return redacted.startsWith(start) ? String(JSON.parse(redacted.slice(start.length, -1))) : value;
  } catch {
    // A pattern of the user's has matched a quote. It is applied to the value by itself too.
    return value;
  }
}
