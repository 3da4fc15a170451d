import { commonPrefixLength } from "../../model/bytes.ts";
import type { Codecs } from "../../model/codecs.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import type { CallEvent } from "../../model/events.ts";
import type { ByteSource } from "../../model/files.ts";
import { shortened } from "../../model/wording.ts";
import { missingFeatureError } from "../../protocols/features.ts";
import { MAX_DECODED_BYTES } from "../../wire/content-encoding.ts";
import { FieldError, parseAt } from "../conversion/json-schemas.ts";
import { jsonTextOf, parseDocument, wholeFile } from "../conversion/json-text.ts";
import { BREAKS_OFF, callsLacking, listed, type Shortfall } from "../conversion/shortfall.ts";
import { withUnpackingBudget } from "../conversion/unpacking-budget.ts";
import { eventsOfCalls } from "../conversion/whole-call.ts";
import { isMap } from "../frame.ts";
import { MAGIC } from "../header.ts";
import { HAR } from "./har-schema.ts";
import { type HarCall, readEntry } from "./read-entry.ts";

const MAX_UNREADABLE = 10_000;

export interface HarTraffic {
  /** What saved the HAR. */
  readonly creator: string;
  /** Set only in a HAR that was exported from a run with required features. */
  readonly requires: readonly string[] | undefined;
  readonly startedAt: number;
  readonly calls: number;
  readonly events: readonly CallEvent[];
  /** What couldn't be brought over. They quote nothing from the traffic. */
  readonly caveats: readonly string[];
}

export function readHar(
  source: ByteSource,
  codecs: Codecs,
  name: string,
  onWarning?: (message: string) => void,
): HarTraffic {
  try {
    const text = jsonTextOf(unpacked(wholeFile(source, name), codecs, name), () =>
      onWarning?.(`${name} isn't valid UTF-8, so its text outside ASCII may be read wrongly: save it as UTF-8`),
    );
    const { log } = parseAt("", HAR, parseHar(text, name));
    const refusal = missingFeatureError(name, log._requires);
    if (refusal) throw refusal;
    const isOurs = log.creator.name === "codeinstances";
    const { calls, caveats } = readEntries(log.entries, withUnpackingBudget(codecs, name), isOurs);
    const [first] = calls;
    if (!first) throw new CodeInstancesError("foreign", [`${name} has no HTTP calls`, ...caveats].join("; "));
    const startedAt = Math.floor(first.started);
    return {
      creator: `${log.creator.name} ${log.creator.version}`.trim(),
      requires: log._requires.length > 0 ? log._requires : undefined,
      startedAt,
      calls: calls.length,
      events: eventsOfCalls(calls, startedAt),
      caveats,
    };
  } catch (error) {
    if (!(error instanceof FieldError)) throw error;
    throw new CodeInstancesError("foreign", `${name} can't be read as HAR: ${error.message}`);
  }
}

function unpacked(bytes: Uint8Array, codecs: Codecs, name: string): Uint8Array {
  if (bytes[0] === 0x50 && bytes[1] === 0x4b) throw new FieldError("it is a zip archive, so unpack it first");
  if (commonPrefixLength(bytes, MAGIC) === MAGIC.length) throw new FieldError("it is an instance already");
  if (bytes[0] !== 0x1f || bytes[1] !== 0x8b) return bytes;
  try {
    return codecs.decompress("gzip", bytes, { maxSize: MAX_DECODED_BYTES });
  } catch (error) {
    if (!(error instanceof CodeInstancesError && error.code === "limit")) throw new FieldError("its gzip is damaged");
    throw new CodeInstancesError("limit", `${name} unpacks to more than ${MAX_DECODED_BYTES / 2 ** 20} MiB`);
  }
}

function parseHar(text: string, name: string): unknown {
  if (text === "") throw new FieldError("it is empty");
  const parsed = parseDocument(text, name);
  if ("problem" in parsed) throw new FieldError(parsed.problem);
  // Members that start with an underscore are each tool's own.
  const repeated = parsed.repeated.find((member) => !member.startsWith("_"));
  if (repeated !== undefined) throw new FieldError(`the member "${shortened(repeated, 60)}" is repeated`);
  if (isMap(parsed.value) && parsed.value.format === "codeinstances/0")
    throw new FieldError("it is a JSON instance, which the other commands read as it is");
  return parsed.value;
}

function readEntries(
  entries: readonly unknown[],
  codecs: Codecs,
  isOurs: boolean,
): { calls: HarCall[]; caveats: string[] } {
  const calls: HarCall[] = [];
  const faults: string[] = [];
  for (const [index, entry] of entries.entries()) {
    try {
      const call = readEntry(entry, `log.entries[${index}]`, codecs, isOurs);
      if (call) calls.push(call);
    } catch (error) {
      if (!(error instanceof FieldError)) throw error;
      if (faults.push(error.message) > MAX_UNREADABLE)
        throw new FieldError(`more than ${MAX_UNREADABLE} entries are unreadable (${faults[0]})`);
    }
  }
  calls.sort((a, b) => a.started - b.started);
  const notHttp = entries.length - calls.length - faults.length;
  const caveats: string[] = [];
  if (notHttp > 0)
    caveats.push(`left out, as no HTTP call (a data: URL, a tunnel or the like): ${entryCount(notHttp)}`);
  if (faults.length > 0) caveats.push(`left out, as unreadable: ${entryCount(faults.length)} (${listed(faults)})`);
  return { calls, caveats: [...caveats, ...gapsIn(calls)] };
}

function gapsIn(calls: readonly HarCall[]): string[] {
  const gaps: string[] = [];
  const mention = (
    lackOf: (call: HarCall) => Shortfall | boolean | undefined,
    sentence: (which: string) => string,
  ): void => {
    const which = callsLacking(calls, lackOf);
    if (which) gaps.push(sentence(which));
  };
  mention(
    (call) => call.missingRequest,
    (which) => `the HAR lacks all or part of the request body of ${which}, so the real request won't match`,
  );
  mention(
    (call) => call.unfinished && call.missingResponse?.saved === 0 && call.missingResponse,
    (which) => `the HAR lacks the response body of ${which}, ${BREAKS_OFF}; save the HAR again with its content`,
  );
  mention(
    (call) => call.unfinished && call.missingResponse?.saved !== 0 && call.missingResponse,
    (which) =>
      `the HAR has only part of the response body of ${which}, ${BREAKS_OFF}; save the HAR again with no limit on bodies, or correct the sizes of one that was edited`,
  );
  mention(
    (call) => !call.unfinished && call.missingResponse !== undefined,
    (which) => `the HAR lacks the body of the redirect in ${which}, so it is replayed without`,
  );
  mention(
    (call) => call.unfinished && !call.missingResponse,
    (which) => `the exported run stops in the middle of ${which}, ${BREAKS_OFF}`,
  );
  mention(
    (call) => call.garbled,
    (which) => `the HAR has U+FFFD in place of some bytes in a body of ${which}, which was saved as text`,
  );
  mention(
    (call) => call.lacksMessages,
    (which) => `the HAR lacks the WebSocket messages of ${which}, so none is replayed`,
  );
  mention(
    (call) => !call.response && !call.unfinished,
    (which) => `the HAR has no answer to ${which}, so a failure is replayed`,
  );
  return gaps;
}

function entryCount(count: number): string {
  return `${count} ${count === 1 ? "entry" : "entries"}`;
}
