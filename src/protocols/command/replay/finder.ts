import { relative } from "pathe";
import { Blanker } from "../../../match/blanker.ts";
import { CallQueue } from "../../../match/call-queue.ts";
import { canonicalJson } from "../../../match/canonical.ts";
import { bagLikeness, wordBag } from "../../../match/difference/word-bag.ts";
import { hasPatternPlaceholder } from "../../../match/fill-placeholders.ts";
import type { IgnoreRule } from "../../../match/ignore-rule.ts";
import { encodeUtf8, NO_BYTES } from "../../../model/bytes.ts";
import type { ByteCallHead } from "../../../model/call-head.ts";
import type { Change } from "../../../model/change.ts";
import type { Exchange, Part } from "../../../model/exchange.ts";
import type { Json } from "../../../model/request-view.ts";
import type { ByteCall } from "../../../model/run.ts";
import type { CallFinder, FinderSettings, Identified, Match, Nearest } from "../../answering.ts";
import { ProgramInput } from "../../program-input.ts";
import { nameOfCommand } from "../description.ts";
import { factOf, programOf, wordsOf } from "../head.ts";
import { CommandReader, memberChanges } from "../reading.ts";
import { withoutCredentials } from "../redaction.ts";
import { type SecretLines, secretLines } from "../secret-lines.ts";
import { CommandOrder } from "./command-order.ts";
import { type Judgement, LiveInput, REST_MS } from "./live-input.ts";
import { realRunScript } from "./real-run.ts";
import { inputIn, RecordedInput } from "./recorded-input.ts";
import { CommandScript } from "./script.ts";

/** How long the program has to send input that was there at once when recorded. */
const INPUT_MS = 10_000;
/** How many unused calls are looked at for the one that suits best. */
const WINDOW = 256;

interface Index {
  readonly reader: CommandReader;
  readonly byWords: ReadonlyMap<string, CallQueue<ByteCall>>;
  /** The calls with a gap from `--redact` among their words, which no key can find. */
  readonly withGaps: readonly ByteCall[];
}

export class CommandFinder implements CallFinder<ByteCallHead> {
  readonly #calls: CallQueue<ByteCall>;
  readonly #settings: FinderSettings;
  readonly #blanker: Blanker;
  readonly #refusal: (why: string) => Part[];
  readonly #order: CommandOrder | undefined;
  #index: Index | undefined;

  constructor(calls: readonly ByteCall[], settings: FinderSettings, refusal: (why: string) => Part[]) {
    this.#calls = new CallQueue(settings.used, [...calls]);
    this.#settings = settings;
    this.#blanker = new Blanker(settings.ignore ?? []);
    this.#refusal = refusal;
    this.#order = settings.alternatives ? undefined : new CommandOrder(settings);
  }

  async identify<T>(exchange: Exchange<ByteCallHead>, then: (identified: Identified) => T): Promise<T> {
    const { request, program, arrived } = exchange;
    const { clock, sanitizer } = this.#settings;
    const { reader } = this.#indexFor(request);
    const newFilters = (): SecretLines => secretLines(wordsOf(request), sanitizer);
    const live = new LiveInput(new ProgramInput(program, arrived), reader, () => newFilters().stdin);
    const same = this.#withSameWords(request);
    const fits = (call: ByteCall): Judgement =>
      isSameFolder(reader, call.request, request) ? judgeOpening(call, live) : "differs";
    let found: ByteCall | undefined;
    for (let isPatient = true; ; ) {
      await live.catchUp();
      const [call, judgement] = firstHopeful(inOrderOfPreference(same, request), fits, isPatient) ?? [];
      found = typeof judgement === "object" ? call : undefined;
      if (found || !call) break;
      isPatient = await clock.within(judgement === "unsent" ? INPUT_MS : REST_MS, live.source.more());
    }
    const missed = (): Match => {
      const answers = [...(same?.used() ?? [])].filter((call) => typeof fits(call) === "object").length;
      return answers > 0 ? { kind: "used-up", answers } : { kind: "unknown" };
    };
    return then({
      match: found ? { kind: "found", call: found } : missed(),
      input: live.source,
      name: () => nameOfCommand(sanitizer ? withoutCredentials(request, sanitizer) : request),
      nearest: () =>
        nearest(this.#calls.unused(), request, live, reader) ?? nearest(this.#calls.used(), request, live, reader),
      looseMatch: () => nearest(this.#calls.unused(), request, live, reader),
      script: (taken, onLoose) => {
        const call = taken as ByteCall;
        if (!factOf(call.request, "stage")) this.#order?.take(call, request);
        const playing = { call, live, clock, breakOff: this.#refusal };
        if (factOf(request, "run")) return realRunScript(playing, exchange, reader, newFilters());
        // A call that was given to a changed command has been reported, with its input.
        const forgive = call === found ? onLoose && ((changes: Change[]) => onLoose(undefined, changes)) : () => {};
        return new CommandScript(playing, program, forgive);
      },
    });
  }

  idleRules(): readonly IgnoreRule[] {
    const reader = new CommandReader([], this.#blanker);
    for (const { request, events } of this.#calls.calls) {
      if ([...this.#blanker.idle].every(({ builtIn }) => builtIn)) break;
      reader.head(request);
      for (const event of events) for (const bytes of inputIn(event)) reader.stream("stdin", bytes);
    }
    return [...this.#blanker.idle];
  }

  #withSameWords(request: ByteCallHead): CallQueue<ByteCall> | undefined {
    const { reader, byWords, withGaps } = this.#indexFor(request);
    const same = byWords.get(keyOf(reader.head(request)));
    const filled = withGaps.filter(
      (call) => keyOf(reader.head(request, call.request)) === keyOf(reader.head(call.request)),
    );
    if (filled.length === 0) return same;
    const all = [...new Set([...(same?.calls ?? []), ...filled])].sort((a, b) => a.seq - b.seq);
    return new CallQueue(this.#settings.used, all);
  }

  /** The first command says which folder this run is in. */
  #indexFor(request: ByteCallHead): Index {
    if (!this.#index) {
      const heads = [request, ...this.#calls.calls.map((call) => call.request)];
      const reader = new CommandReader(heads, this.#blanker, this.#settings.sanitizer);
      const byWords = this.#calls.groupedBy((call) => keyOf(reader.head(call.request)));
      const withGaps = [...byWords].flatMap(([key, { calls }]) =>
        hasPatternPlaceholder(encodeUtf8(key)) ? calls : [],
      );
      this.#index = { reader, byWords, withGaps };
    }
    return this.#index;
  }
}

function keyOf(head: ReadonlyMap<string, Json>): string {
  return canonicalJson(new Map([...head].filter(([name]) => name !== "folder")));
}

/** A folder above the run's own, such as the top of its repository, moves along with it. */
function isSameFolder(reader: CommandReader, recorded: ByteCallHead, live: ByteCallHead): boolean {
  const fromBase = (head: ByteCallHead): string => relative(factOf(head, "base"), factOf(head, "folder"));
  return (
    fromBase(recorded) === fromBase(live) ||
    reader.head(recorded).get("folder") === reader.head(live, recorded).get("folder")
  );
}

/** Stand-ins reach us in any order, so identical commands are told apart by the order in which they were started. */
function* inOrderOfPreference(queue: CallQueue<ByteCall> | undefined, live: ByteCallHead): Generator<ByteCall> {
  if (!queue) return;
  yield* firstOf(queue.unused()).filter(({ request }) => factOf(request, "nth") === factOf(live, "nth"));
  yield* queue.unused();
}

function firstHopeful(
  calls: Iterable<ByteCall>,
  judge: (call: ByteCall) => Judgement,
  isPatient: boolean,
): readonly [ByteCall, Judgement] | undefined {
  let unsure: ByteCall | undefined;
  for (const call of calls) {
    const judgement = judge(call);
    if (typeof judgement === "object" || (isPatient && judgement === "unsent")) return [call, judgement];
    if (isPatient && judgement === "unsure") unsure ??= call;
  }
  return unsure && [unsure, "unsure"];
}

function judgeOpening(call: ByteCall, live: LiveInput): Judgement {
  const input = new RecordedInput(call);
  if (!input.isEmpty) return live.judge(input.opening() ?? { bytes: NO_BYTES, next: "more" });
  return input.isComplete && live.changesFrom(NO_BYTES).length > 0 ? "differs" : { recorded: 0, live: 0 };
}

/** Only a call of the same program can stand for a command. */
function nearest(
  calls: Iterable<ByteCall>,
  head: ByteCallHead,
  live: LiveInput,
  reader: CommandReader,
): Nearest | undefined {
  const kindOf = (one: ByteCallHead): string => `${factOf(one, "stage")} ${programOf(one)}`;
  const openingOf = (call: ByteCall): Uint8Array | undefined => {
    const input = new RecordedInput(call);
    return input.isEmpty ? NO_BYTES : input.opening()?.bytes;
  };
  const bagOf = (one: ByteCallHead, input: Uint8Array = NO_BYTES): ReturnType<typeof wordBag> =>
    wordBag(canonicalJson([reader.head(one), reader.stream("stdin", input) ?? ""]));
  const wanted = bagOf(head, live.bytes);
  const [best] = firstOf(calls, (call) => kindOf(call.request) === kindOf(head))
    .map((call) => ({ call, likeness: bagLikeness(bagOf(call.request, openingOf(call)), wanted) }))
    .sort((a, b) => b.likeness - a.likeness);
  if (!best) return undefined;
  const { call } = best;
  const isMoved = isSameFolder(reader, call.request, head);
  const inHead = memberChanges(reader.head(call.request), reader.head(head, call.request));
  const inInput = typeof judgeOpening(call, live) === "object" ? [] : live.changesFrom(openingOf(call) ?? NO_BYTES);
  return { call, changes: [...inHead.filter(({ path }) => !isMoved || path !== "folder"), ...inInput] };
}

function firstOf(calls: Iterable<ByteCall>, isWanted = (_: ByteCall): boolean => true): ByteCall[] {
  const first: ByteCall[] = [];
  for (const call of calls) if (isWanted(call) && first.push(call) === WINDOW) break;
  return first;
}
