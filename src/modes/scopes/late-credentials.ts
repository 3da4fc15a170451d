// A server makes a session's id, writes it to its database, and only then shows it to be a credential by setting a
// cookie. By that time the id is in the file, so the file is written again without it.
import { sha256 } from "hash-wasm";
import { decodeUtf8 } from "../../model/bytes.ts";
import type { Codecs } from "../../model/codecs.ts";
import type { RunEvent } from "../../model/events.ts";
import { patternPlaceholder } from "../../model/placeholders.ts";
import { type Run, readWhole, sideOf, valuePieces } from "../../model/run.ts";
import { servedCallOf } from "../../model/scope.ts";
import { redactionFor } from "../../protocols/protocols.ts";
import { KnownSecrets } from "../../redact/known-secrets.ts";
import { KnownValues } from "../../redact/known-values.ts";
import { checkedPlaceholderFor } from "../../redact/placeholder-for.ts";
import { RedactingLog } from "../../redact/redacting-log.ts";
import { Redactor } from "../../redact/redactor.ts";
import { type LateSecret, SecretFocus } from "../../redact/secret-focus.ts";
import { couldBeToken } from "../../redact/value-kinds.ts";

/** Gives all the events of a run again. */
export type Rewrite = (append: (event: RunEvent) => void) => void;

/** Where a text first came from: a kept random value, something that the program received, or the program itself. */
type Source = "drawn" | "received" | "made";

const UUID = /(?<![\da-f])([\da-f]{8})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{4})-?([\da-f]{12})(?![\da-f])/gi;
const LONG_WORD = /[\w-]{16,}/g;
/** How the Python and JavaScript shims name a random value in the values log. */
const RANDOM_VALUE = /"kind":"(?:random|uuid|entropy)|"source":"(?:random|bytes|integer)/;
const MAY_BE_DERIVED =
  "a token that the response gave out is hidden, but if it was computed from random values that the file keeps, it can be computed again; record with --no-values to avoid that";

/** Undefined if the run can stay as it is. */
export async function withoutLateCredentials(
  run: Run,
  late: ReadonlyMap<string, LateSecret>,
  codecs: Codecs,
  onWarning: (message: string) => void,
): Promise<Rewrite | undefined> {
  const wanted = [...late.keys()].flatMap((secret) => [secret, ...piecesOf(secret), checkedPlaceholderFor(secret)]);
  const sources = sourcesIn(run, wanted, codecs);
  const isGiven = (text: string): boolean => (sources.get(text) ?? "made") !== "made";
  const replacements = new KnownValues();
  function replace(text: string, replacement: string): void {
    const others = formsOf(replacement);
    if (!sources.has(text) || text === replacement) return;
    for (const [index, form] of formsOf(text).entries()) replacements.add(form, others[index] ?? replacement);
  }
  let mayBeDerived = false;
  for (const [secret, { placeholder, issued }] of late) {
    const parts = isGiven(secret) ? [secret] : piecesOf(secret).filter(isGiven);
    let asReplayed = secret;
    // On replay the program is given the placeholder, and passes that on. Many keep only a token's hash.
    for (const part of parts) {
      const stands = part === secret ? placeholder : checkedPlaceholderFor(part);
      replace(part, stands);
      replacements.add(await sha256(part), await sha256(stands));
      asReplayed = asReplayed.replace(part, () => stands);
    }
    // What it makes by itself it will make again, or make anew. A gap accepts either.
    const made = parts.length > 0 ? [] : [secret, ...piecesOf(secret)];
    for (const text of made) replace(text, patternPlaceholder(text.length));
    // Some fields have hidden the token already, with a check that a replay's token won't pass.
    const hidden = checkedPlaceholderFor(secret);
    if (parts.length > 0 && !isGiven(secret)) replace(hidden, asReplayed);
    else if (parts.length === 0 && issued === "credential") replace(hidden, patternPlaceholder(hidden.length));
    mayBeDerived ||= Boolean(issued) && !isGiven(secret) && !parts.some((part) => sources.get(part) === "drawn");
  }
  mayBeDerived &&= RANDOM_VALUE.test(decodeUtf8(readWhole(valuePieces(run.events))));
  if (mayBeDerived) onWarning(`in some of the files, ${MAY_BE_DERIVED}`);
  if (replacements.added === 0 && !mayBeDerived) return undefined;
  const caveats = mayBeDerived ? [...(run.start.caveats ?? []), MAY_BE_DERIVED] : run.start.caveats;
  return (append) => {
    const log = replacing(replacements, codecs, append, onWarning);
    for (const event of eventsOf(run)) log.append(event.kind === "start" ? { ...event, caveats } : event);
    log.release();
  };
}

/** A cookie may hold the session's id with a prefix or a signature. */
function piecesOf(secret: string): string[] {
  const pieces = [UUID, LONG_WORD].flatMap((pattern) => secret.match(pattern) ?? []);
  return [...new Set(pieces)].filter((piece) => piece !== secret && couldBeToken(piece));
}

/** The text, and if it is a UUID, also its spelling with and without hyphens. */
function formsOf(text: string): string[] {
  const isUuid = text.match(UUID)?.[0] === text;
  return isUuid ? [text, text.replace(UUID, "$1$2$3$4$5"), text.replace(UUID, "$1-$2-$3-$4-$5")] : [text];
}

/** For those of the texts that the run holds. */
function sourcesIn(run: Run, texts: readonly string[], codecs: Codecs): Map<string, Source> {
  const [sources, search, served] = [new Map<string, Source>(), new KnownValues(), servedCallOf(run)?.seq];
  let source: Source = "made";
  for (const text of texts) {
    const onFound = (): void => void ((source === "drawn" || !sources.has(text)) && sources.set(text, source));
    for (const form of formsOf(text)) search.add(form, text, onFound);
  }
  const log = replacing(
    search,
    codecs,
    () => {},
    () => {},
  );
  for (const event of eventsOf(run)) {
    const isReceived =
      "call" in event ? (sideOf(event) === "response") !== (event.call === served) : event.kind === "start";
    source = event.kind === "values" ? "drawn" : isReceived ? "received" : "made";
    log.append(event);
  }
  log.release();
  return sources;
}

/** A log that replaces only these values, in whatever protocol and encoding. */
function replacing(
  values: KnownValues,
  codecs: Codecs,
  append: (event: RunEvent) => void,
  onWarning: (message: string) => void,
): RedactingLog {
  const secrets = new KnownSecrets({ keepSecrets: true });
  secrets.focus = Object.assign(new SecretFocus(), { own: values });
  const redactor = new Redactor({ secrets, patterns: [], codecs, keepSecrets: true });
  return new RedactingLog({ now: () => 0, append, flush(): void {} }, redactor, redactionFor, onWarning);
}

function* eventsOf({ events }: Run): Generator<RunEvent> {
  for (const event of events) yield "bytes" in event ? { ...event, bytes: event.bytes.read() } : event;
}
