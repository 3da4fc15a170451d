// Some commands take or give a password as a bare line. Only their arguments tell that it is one.
import { decodeLatin1, encodeLatin1 } from "../../model/bytes.ts";
import { holdsPlaceholder, REDACTED } from "../../model/placeholders.ts";
import type { Sanitizer } from "../../model/sanitizer.ts";
import { isScript, SCRIPT_WORD, unquoted } from "../../redact/command-credentials.ts";
import { READS_PASSWORD } from "../../redact/placed-passwords.ts";

/** Is given the pieces of one stream, in their order. */
export type StreamFilter = (bytes: Uint8Array) => Uint8Array;

const GIT_CREDENTIAL = /\bcredential(?:-[\w-]+)? (?:fill|approve|reject|get|store|erase)\b/;
const WORD_OR_PIPE = new RegExp(`${SCRIPT_WORD.source}|\\|`, "g");
const GIT_FIELD = "password=";

/** It is blanked alike wherever it came from, so that a command with another password is the same. */
export function blanked(password: string, sanitizer: Sanitizer): string {
  return holdsPlaceholder(password) ? REDACTED : sanitizer.credential(password);
}

/** A filter for each of a command's streams that holds such lines. */
export type SecretLines = Partial<Record<"stdin" | "stdout" | "stderr", StreamFilter | undefined>>;

export function secretLines(words: readonly string[], sanitizer: Sanitizer | undefined): SecretLines {
  const line = withoutProse(words);
  return sanitizer ? { stdin: secretInputFilter(line, sanitizer), stdout: secretOutputFilter(line, sanitizer) } : {};
}

/** A commit's message may mention `--password-stdin`. Only a shell and `ssh` take an argument of several words as a command. */
function withoutProse(words: readonly string[]): string {
  const isRemote = words.some((word) => /(?:^|\/)ssh$/.test(word));
  const shown = words.map((word, at) => {
    if (isScript(words, at)) return withoutProse((word.match(WORD_OR_PIPE) ?? []).map(unquoted));
    return isRemote || !/\s/.test(word) ? word : "text";
  });
  return shown.join(" ");
}

function secretInputFilter(line: string, sanitizer: Sanitizer): StreamFilter | undefined {
  if (GIT_CREDENTIAL.test(line)) return gitPasswordFilter((password) => blanked(password, sanitizer));
  const at = line.search(READS_PASSWORD);
  // After a pipe in a shell's line, the password doesn't come from the input that we see.
  if (at < 0 || line.slice(0, at).includes("|")) return undefined;
  let state: "before" | "inside" | "past" = "before";
  return onText((text) => {
    if (state === "past") return text;
    const [password = ""] = text.split("\n", 1);
    const hidden = password && blanked(password, sanitizer);
    const shown = state === "inside" && hidden === REDACTED ? "" : hidden;
    state = text.includes("\n") ? "past" : text ? "inside" : state;
    return shown + text.slice(password.length);
  });
}

function secretOutputFilter(line: string, sanitizer: Sanitizer): StreamFilter | undefined {
  if (!GIT_CREDENTIAL.test(line)) return undefined;
  return gitPasswordFilter((password) => {
    const hidden = blanked(password, sanitizer);
    // A replayed program passes on what it is given, so that must be what stands for the password elsewhere.
    const known = sanitizer.text(password);
    return holdsPlaceholder(known) ? known : hidden;
  });
}

/** A line may come in pieces, as from `printf password=; cat token`. */
function gitPasswordFilter(hide: (password: string) => string): StreamFilter {
  /** How the current line began: as much as tells whether its password has begun. */
  let begun = "";
  return onText((text) =>
    text.replace(/[^\r\n]+|[\r\n]/g, (piece) => {
      const before = begun;
      begun = /^[\r\n]/.test(piece) ? "" : (before + piece).slice(0, GIT_FIELD.length + 1);
      if (!begun.startsWith(GIT_FIELD) || begun === GIT_FIELD) return piece;
      const at = Math.max(0, GIT_FIELD.length - before.length);
      const hidden = hide(piece.slice(at));
      return before.length > GIT_FIELD.length && holdsPlaceholder(hidden) ? "" : piece.slice(0, at) + hidden;
    }),
  );
}

function onText(change: (text: string) => string): StreamFilter {
  return (bytes) => encodeLatin1(change(decodeLatin1(bytes)));
}
