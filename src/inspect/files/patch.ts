// A patch in git's own format. As in `textHunks`, each character of a line stands for one byte.
import {
  concatBytes,
  decodeLatin1,
  encodeLatin1,
  encodeUtf8,
  equalBytes,
  hexOf,
  NO_BYTES,
  textOf,
} from "../../model/bytes.ts";
import type { Codecs } from "../../model/codecs.ts";
import type { FileVersion } from "../../model/file-changes.ts";
import type { RepositoryEvent } from "../../model/workspace.ts";
import { binaryHunk } from "./binary-hunk.ts";
import { omissionOf, textHunks, type Versions } from "./versions.ts";

const PIECE_BYTES = 64 * 1024;
const SHORT_ID = 12;
const LINK = "120000";
const ESCAPES: Readonly<Record<string, string>> = { "\t": "\\t", "\n": "\\n", "\r": "\\r", '"': '\\"', "\\": "\\\\" };

export interface PatchSettings {
  readonly codecs: Codecs;
  /** Git takes a binary patch only with the ids that its own repository gives to the two versions. */
  readonly hash: RepositoryEvent["hash"];
  /** `utf8` writes a file in any other encoding as binary, so that the patch survives being a string. */
  readonly form: "exact" | "utf8";
}

/** What `git apply` takes, in pieces. Files whose bytes weren't kept are left out. */
export async function* patchOf(files: readonly Versions[], settings: PatchSettings): AsyncGenerator<Uint8Array> {
  let pending = "";
  for (const part of files.filter((file) => !omissionOf(file)).flatMap(partsOf)) {
    const ids = [await blobId(part.before, settings), await blobId(part.after, settings)];
    for (const line of exactLines(part, ids, settings)) {
      pending += `${line}\n`;
      if (pending.length < PIECE_BYTES) continue;
      yield encodeLatin1(pending);
      pending = "";
    }
  }
  if (pending) yield encodeLatin1(pending);
}

/** Git writes a file that became a link, or the reverse, as a deletion and an addition. */
export function partsOf(file: Versions): Versions[] {
  const { name, before, after } = file;
  if (!before || !after || (before.mode === LINK) === (after.mode === LINK)) return [file];
  return [
    { name, before, after: undefined },
    { name, before: undefined, after },
  ];
}

/** The lines that name a file and its modes. `spell` is given each name with its `a/` or `b/`. */
export function headLines({ name, before, after }: Versions, spell: (name: string) => string): string[] {
  const head = `diff --git ${spell(`a/${name}`)} ${spell(`b/${name}`)}`;
  if (!before) return [head, `new file mode ${after?.mode}`];
  if (!after) return [head, `deleted file mode ${before.mode}`];
  return before.mode === after.mode ? [head] : [head, `old mode ${before.mode}`, `new mode ${after.mode}`];
}

export function sideLines({ name, before, after }: Versions, spell: (name: string) => string): string[] {
  return [`--- ${before ? spell(`a/${name}`) : "/dev/null"}`, `+++ ${after ? spell(`b/${name}`) : "/dev/null"}`];
}

export function hasSameBytes({ before, after }: Versions): boolean {
  return !!before && !!after && before.bytes.size === after.bytes.size && equalBytes(bytesOf(before), bytesOf(after));
}

function* exactLines(file: Versions, ids: readonly string[], { codecs, form }: PatchSettings): Generator<string> {
  const { before, after } = file;
  const isSame = hasSameBytes(file);
  // Redaction can make two versions alike, and git refuses a patch with an entry that changes nothing.
  if (isSame && before?.mode === after?.mode) return;
  yield* headLines(file, quotedName);
  if (isSame) return;
  const isWritable = form === "exact" || [before, after].every((version) => textOf(bytesOf(version)) !== undefined);
  const hunks = isWritable ? textHunks(file) : undefined;
  const mode = before?.mode === after?.mode ? ` ${after?.mode}` : "";
  yield `index ${ids.map((id) => (hunks ? id.slice(0, SHORT_ID) : id)).join("..")}${mode}`;
  if (!hunks) {
    yield "GIT binary patch";
    // The second hunk is for `git apply --reverse`.
    for (const version of [after, before]) yield* binaryHunk(bytesOf(version), codecs);
  } else if (hunks.added + hunks.removed > 0) {
    // A tab tells other patch programs where a name with a space ends.
    yield* sideLines(file, (name) => quotedName(name) + (name.includes(" ") ? "\t" : ""));
    yield* hunks.lines();
  }
}

function bytesOf(version: FileVersion | undefined): Uint8Array {
  return version?.bytes.read() ?? NO_BYTES;
}

/** In quotes with C's escapes, unless it is all plain ASCII. */
function quotedName(name: string): string {
  const escaped = decodeLatin1(encodeUtf8(name)).replace(
    /[^ -~]|["\\]/g,
    (byte) => ESCAPES[byte] ?? `\\${byte.charCodeAt(0).toString(8).padStart(3, "0")}`,
  );
  return escaped === name ? name : `"${escaped}"`;
}

async function blobId(version: FileVersion | undefined, { hash }: PatchSettings): Promise<string> {
  if (!version) return "0".repeat(hash === "sha1" ? 40 : 64);
  const object = concatBytes([encodeUtf8(`blob ${version.bytes.size}\0`), bytesOf(version)]);
  const digest = await crypto.subtle.digest(hash === "sha1" ? "SHA-1" : "SHA-256", object as Uint8Array<ArrayBuffer>);
  return hexOf(new Uint8Array(digest));
}
