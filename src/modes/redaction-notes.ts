import { decodeLatin1 } from "../model/bytes.ts";
import { GAP, HEX_MARK, holdsPlaceholder, REDACTED } from "../model/placeholders.ts";
import { type Divergence, isRefusal } from "../model/report.ts";
import type { Run } from "../model/run.ts";
import { looksRandom } from "../redact/value-kinds.ts";
import { hasFirstRules, recordedVariables, wasRedacted } from "./run-secrets.ts";

/** How much of the end of stderr is taken to be about a crash. */
const LAST_WORDS = 4096;
const PLACEHOLDER = new RegExp(`(?:${REDACTED}|${HEX_MARK})[\\w-]*`, "g");
/** What a program says when a credential isn't what it expected. */
const ABOUT_A_CREDENTIAL =
  /base64|padding|\bpem\b|jwt|signature|decrypt|deseriali[sz]e|credential|secret|password|(?:\b|_)token|(?:api|private|invalid)[ _]?key/i;
const UUID = /[\da-f]{8}-[\da-f]{4}-[\da-f]{4}-[\da-f]{4}-[\da-f]{12}/gi;
const KEEP = "record with --keep-secrets";

/** What the recording has at a place where the replay has something else. */
type Difference = readonly [recorded: string, actual: string];

/** Says when redaction is the likely cause of a divergence, and what it keeps a replay from seeing. */
export function redactionNotes(run: Run, divergences: readonly Divergence[], stderr: string): string[] {
  const differences = differencesIn(divergences[0]);
  const cause =
    placeholderAtFault(run, differences) ??
    programAtOdds(run, divergences, differences, stderr.slice(-LAST_WORDS)) ??
    wordInAnswer(run, divergences);
  return [cause, blindSpot(run)].filter((note) => note !== undefined);
}

function blindSpot({ start, calls }: Run): string | undefined {
  if (!hasFirstRules(start)) return undefined;
  const [hidden] = calls.flatMap(({ request }) =>
    "url" in request ? (/[?&](key|token|secret)=REDACTED(?:&|$)/i.exec(request.url)?.[1] ?? []) : [],
  );
  return (
    hidden &&
    `an earlier release hid the parameter ${hidden} with no check, so a change to it can't be seen; record again`
  );
}

/** For a difference that is in a placeholder itself. */
function placeholderAtFault(run: Run, differences: readonly Difference[]): string | undefined {
  const found = differences.map((sides) => sides.map(placeholdersIn));
  const [recorded, actual] = found.find(([one, other]) => String(one) !== String(other)) ?? [];
  if (!recorded || !actual) return undefined;
  if (recorded.length === actual.length) {
    return `the value that changed is hidden, since it may be a credential; to let it differ give --ignore, and to see it ${KEEP}`;
  }
  const text = [...recorded, ...actual].join();
  const name = recordedVariables(run).find(({ placeholders }) =>
    placeholders.some((one) => text.includes(placeholdersIn(one).join())),
  )?.name;
  return `redaction is the likely cause: only one side has ${name ? `the placeholder of ${name}` : "a placeholder"}; ${KEEP}`;
}

/** For a program that was given placeholders, and failed on them or made something else of them. */
function programAtOdds(
  run: Run,
  divergences: readonly Divergence[],
  differences: readonly Difference[],
  stderr: string,
): string | undefined {
  if (divergences.length === 0 || !wasRedacted(run.start)) return undefined;
  const variables = recordedVariables(run);
  const inAnswers = run.events.some(
    (event) => event.kind === "end" && event.side === "response" && event.growth !== undefined,
  );
  if (variables.length === 0 && !inAnswers) return undefined;
  const named = variables.filter(({ name }) => stderr.includes(name));
  const names = (named.length > 0 ? named : variables).slice(0, 5).map(({ name }) => name);
  const given = [...names, ...(inAnswers ? ["credentials in answers"] : [])].join(", ");
  const hasCrashed = divergences.some((one) => one.kind === "exit" && one.actual.code !== 0);
  const blamesSecret = named.length > 0 || holdsPlaceholder(stderr) || ABOUT_A_CREDENTIAL.test(stderr);
  // A refusal of ours makes a program crash too, and says why itself.
  if (hasCrashed && blamesSecret && !divergences.some(isRefusal)) {
    return `redaction is the likely cause: the program failed with placeholders for ${given}; if it needs the real values, ${KEEP}`;
  }
  // Programs often show the first or last few characters of a key.
  const ends = [...variables.flatMap(({ placeholders }) => placeholders), REDACTED, HEX_MARK].flatMap((one) => [
    one.slice(0, Math.max(4, one.search(PLACEHOLDER) + 1)),
    one.slice(-4),
  ]);
  const showsPiece = ([recorded, actual]: Difference): boolean =>
    ends.some((end) => actual.includes(end) && !recorded.includes(end));
  if (!differences.some((difference) => isComputed(difference) || showsPiece(difference))) return undefined;
  return `redaction is the likely cause if the changed text is made from a secret: the program had placeholders for ${given}; ${KEEP}`;
}

/** The program may act on that word in any way, so nothing in the difference need point to it. */
function wordInAnswer(run: Run, divergences: readonly Divergence[]): string | undefined {
  const variables = divergences.length > 0 ? recordedVariables(run) : [];
  if (variables.length === 0) return undefined;
  for (const event of run.events) {
    if (event.kind !== "data" || event.side !== "response") continue;
    for (const { groups } of decodeLatin1(event.bytes.read()).matchAll(GAP)) {
      const found = variables.find(({ placeholders }) => placeholders.includes(groups?.variable ?? ""));
      if (found)
        return `redaction may be the cause: ${found.name} is a word that an answer had too, and was replaced there; ${KEEP}`;
    }
  }
  return undefined;
}

function differencesIn(divergence: Divergence | undefined): Difference[] {
  if (divergence?.kind === "stdout") return [[divergence.recorded ?? "", divergence.actual ?? ""]];
  const excerpts =
    divergence && "changes" in divergence ? (divergence.changes ?? []).flatMap((change) => change.excerpts) : [];
  return excerpts.map((pieces): Difference => {
    const without = (side: string): string =>
      pieces.flatMap(({ kind, text }) => (kind === side ? [] : [text])).join("");
    return [without("added"), without("removed")];
  });
}

function placeholdersIn(text: string): string[] {
  return text.match(PLACEHOLDER) ?? [];
}

/** A hash or a signature has given way to another. */
function isComputed(difference: Difference): boolean {
  const [recorded = [], actual = []] = difference.map((text) =>
    (text.replace(UUID, "").match(/[\w+/-]{16,}/g) ?? []).filter(looksRandom),
  );
  return recorded.some((word) => !actual.includes(word)) && actual.some((word) => !recorded.includes(word));
}
