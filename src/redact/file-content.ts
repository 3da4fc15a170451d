import { decodeLatin1, decodeUtf8, encodeLatin1, encodeUtf8, looksBinary } from "../model/bytes.ts";
import { holdsPlaceholder } from "../model/placeholders.ts";
import { isEnvFile } from "../model/secret-variable.ts";
import type { ChangeEvent, EffectEvent, EntryEvent, GitChangeEvent, GitObjectEvent } from "../model/workspace.ts";
import { checkDigitsFor, placeholderFor } from "./placeholder-for.ts";
import type { Redactor } from "./redactor.ts";
import { applyRules, type Rule } from "./rule.ts";
import { mendSqliteLog } from "./sqlite-log.ts";

export type FileEvent = EntryEvent | GitObjectEvent | ChangeEvent | GitChangeEvent | EffectEvent;

/** A line of a `.env` file, even one that is commented out: what comes before the value, the name, and the value. */
const ASSIGNMENT =
  /^((?:\xef\xbb\xbf)?[# \t]*(?:export[ \t]+)?([\w.-]+)[ \t]*=[ \t]*["']?)((?<=")[^"\r\n]+(?=")|(?<=')[^'\r\n]+(?=')|(?<!["'])[^\s"'#](?:[^\s]|[ \t]+[^\s#])*)/gm;

const GIT_SETTINGS = /(?:^|\/)(?:config|\.gitmodules)$/;
/** Hosts of repositories take a token in the place of a user's name. */
const REMOTE_USER = /(?<=^[^=\n]*(?:url|insteadof)[^\n]*?https?:\/\/)[\w.~%-]{20,}(?=(?::[^\s@/]*)?@)/gim;

/** Gives the event itself if it holds no credential. */
export function redactFileEvent<Event extends FileEvent>(redactor: Redactor, event: Event): Event {
  const known: FileEvent = event;
  // These hold only names, which stay as paths do.
  if (known.kind === "git-object" ? known.type === "tree" : known.kind === "effect" && known.object === "tree")
    return event;
  if (known.kind !== "git-object" && GIT_SETTINGS.test(known.path)) learnRemoteTokens(redactor, event.bytes);
  const isEnv = ("envFile" in known && known.envFile) || (known.kind !== "git-object" && isEnvFile(known.path));
  const bytes = redactFile(redactor, event.bytes, isEnv);
  return bytes === event.bytes ? event : { ...event, bytes, ...(event.kind === "entry" && { redacted: true }) };
}

/** A program reads a file as it does an answer, so its credentials get placeholders of their own shape. */
export function redactFile(redactor: Redactor, bytes: Uint8Array, isEnv = false): Uint8Array {
  if (bytes.length === 0) return bytes;
  const text = redactor.codecs.latin1(bytes);
  const isBinary = looksBinary(bytes);
  const rules = redactor.fileRules(/^(?:\xef\xbb\xbf)?\s{0,40}(?:\[\s{0,40})?\{\s{0,40}"/.test(text));
  const assigned = isEnv && !isBinary ? withoutAssignedSecrets(redactor, text) : text;
  const redacted = applyRules(isBinary ? rules.map(keepingLength) : rules, assigned, redactor.tally);
  if (redacted === text) return bytes;
  const result = encodeLatin1(redacted);
  if (isBinary) mendSqliteLog(bytes, result);
  return result;
}

function learnRemoteTokens({ secrets }: Redactor, bytes: Uint8Array): void {
  for (const token of decodeLatin1(bytes.subarray(0, 64 * 1024)).match(REMOTE_USER) ?? []) {
    const placeholder = placeholderFor(token, { checkDigits: checkDigitsFor(token) });
    if (!holdsPlaceholder(token)) secrets.remember(token, placeholder);
  }
}

function withoutAssignedSecrets(redactor: Redactor, text: string): string {
  return text.replace(ASSIGNMENT, (line, start: string, name: string, written: string) => {
    const value = decodeUtf8(encodeLatin1(written));
    // The program loads the file itself, so a replay has no variable to set.
    const hidden = redactor.assigned(name, value, { setBy: "program" });
    return hidden === value ? line : start + decodeLatin1(encodeUtf8(hidden));
  });
}

/** A binary file, such as a database, has lengths and offsets that must stay true. */
function keepingLength(rule: Rule): Rule {
  return (text, from, more) => {
    const { spans, undecided } = rule(text, from, more);
    const fitted = spans.map(({ start, end, replacement }) => ({
      start,
      end,
      replacement: replacement.padEnd(end - start, "A").slice(0, end - start),
    }));
    return { spans: fitted, undecided };
  };
}
