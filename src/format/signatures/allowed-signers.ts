import { CodeInstancesError } from "../../model/errors.ts";
import { shortened } from "../../model/wording.ts";
import { decodeTextFile } from "../text-file.ts";
import { parsePublicKey } from "./public-key.ts";
import { parseSshTime } from "./ssh-time.ts";

const PRINCIPALS = /^([^ \t"]*)(?:"([^"]*)"|[ \t]|$)/;
const OPTION =
  /^(?:cert-authority|(namespaces|valid-after|valid-before)="((?:\\"|(?!\\")[^"])*)")(?:,(?=\S)|(?=[ \t]|$))/i;

/** Times are seconds since the Unix epoch. */
interface Options {
  certAuthority?: boolean;
  namespaces?: string;
  validAfter?: number;
  validBefore?: number;
}

export interface AllowedSigner extends Readonly<Options> {
  readonly line: number;
  /** A pattern list. */
  readonly principals: string;
  readonly publicKey: Uint8Array;
}

export interface AllowedSigners {
  /** The lines with an Ed25519 key. */
  readonly signers: readonly AllowedSigner[];
  /** A line that can't be read trusts nobody, and leaves the others in force. */
  readonly warnings: readonly string[];
}

/** Reads the trust file of `ssh-keygen -Y verify` and git. */
export function parseAllowedSigners(content: Uint8Array, name: string): AllowedSigners {
  const text = decodeTextFile(content);
  if (/^-----BEGIN [A-Z ]*PRIVATE KEY-----/m.test(text))
    throw new CodeInstancesError("usage", `${name} is a private key, not a list of allowed signers`);
  const signers: AllowedSigner[] = [];
  const warnings: string[] = [];
  // A line can start with the BOM of a file that was joined on.
  const lines = text
    .split(text.includes("\n") ? "\n" : "\r")
    .map((line) => line.replace(/^[ \t\uFEFF]+/, "").trimEnd());
  for (const [index, line] of lines.entries()) {
    if (line === "" || line.startsWith("#")) continue;
    const signer = parseLine(line, index + 1);
    if (typeof signer === "string") warnings.push(`${name}: line ${index + 1} is skipped: ${signer}`);
    else if (signer) signers.push(signer);
  }
  if (signers.length === 0) warnings.push(`${name} lists no Ed25519 key, so it trusts nobody`);
  return { signers, warnings };
}

/** A string says what is wrong. Undefined for another type of key. */
function parseLine(text: string, line: number): AllowedSigner | string | undefined {
  if (parsePublicKey(text)) return "it needs the signer's name before the key";
  const [field, bare = "", quoted = ""] = PRINCIPALS.exec(text) ?? [];
  if (field === undefined) return "a quote isn't closed";
  let rest = text.slice(field.length).trimStart();
  const options: Options = {};
  for (let more = /^(?:cert-authority|[\w-]+[=,])/i.test(rest); more; ) {
    const [whole, name = "cert-authority", value = ""] = OPTION.exec(rest) ?? [];
    if (whole === undefined) {
      const known = 'namespaces="…", valid-after="…", valid-before="…" or cert-authority';
      return `${shortened(rest.replace(/\s.*/s, ""), 60)} isn't one of the options ${known}`;
    }
    const problem = setOption(options, name.toLowerCase(), value.replaceAll('\\"', '"'));
    if (problem) return problem;
    rest = rest.slice(whole.length);
    more = whole.endsWith(",");
  }
  if ((options.validBefore ?? Number.POSITIVE_INFINITY) <= (options.validAfter ?? 0))
    return "valid-before isn't later than valid-after";
  const key = parsePublicKey(rest);
  if (!key) return "it isn't NAME [OPTIONS] ssh-ed25519 KEY, with no spaces inside a field and the whole key";
  return key.bytes && { line, principals: bare + quoted, publicKey: key.bytes, ...options };
}

function setOption(options: Options, name: string, value: string): string | undefined {
  if (name === "cert-authority") {
    options.certAuthority = true;
    return undefined;
  }
  const member = name === "namespaces" ? name : name === "valid-after" ? "validAfter" : "validBefore";
  if (member in options) return `${name} is given twice`;
  if (member === "namespaces") options[member] = value;
  else {
    const time = parseSshTime(value);
    if (time === undefined) return `${name} takes YYYYMMDD[HHMM[SS]][Z], not "${shortened(value, 40)}"`;
    options[member] = time;
  }
  return undefined;
}
