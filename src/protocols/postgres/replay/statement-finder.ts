import { createSHA256, type IHasher } from "hash-wasm";
import type { CallQueue } from "../../../match/call-queue.ts";
import { UseOrder } from "../../../match/use-order.ts";
import type { ByteCallHead } from "../../../model/call-head.ts";
import type { Exchange, Part } from "../../../model/exchange.ts";
import type { ByteCall } from "../../../model/run.ts";
import { type Deferred, deferred } from "../../../model/waiting.ts";
import type { FinderSettings, Identified, Match } from "../../answering.ts";
import { ProgramInput } from "../../program-input.ts";
import { isRoutine } from "../describe/description.ts";
import { callName, databaseUrl, isRoutineHead, kindOf } from "../head.ts";
import { hasFailed, outcomeOf } from "../outcome.ts";
import { arrivedRequest, requestOf, sentMessages, sqlOf, statementsIn } from "../request.ts";
import { mayWrite } from "../sql/actions.ts";
import { CallIndex } from "./call-index.ts";
import { type Copied, CopyData, copiedIn } from "./copy-data.ts";
import { formChanges } from "./form-changes.ts";
import { Histories, type Position } from "./histories.ts";
import { answerAfterMiss, madeUpAnswer } from "./made-up-answers.ts";
import { Misses, type Sought } from "./misses.ts";
import { invitationsIn, receiveCopy } from "./receive-copy.ts";
import { type Asked, RequestReader } from "./request-reader.ts";
import { RoutineCalls } from "./routine-calls.ts";
import { type Playing, scriptFor } from "./script.ts";
import { Twins } from "./twins.ts";

const QUERY_CANCELED = "57014";

/** Finds the recorded call for anything that is asked after a start-up. */
export class StatementFinder {
  readonly reader: RequestReader;
  readonly #settings: FinderSettings;
  readonly #hasher: IHasher;
  readonly #index: CallIndex;
  readonly #routine: RoutineCalls;
  readonly #histories: Histories;
  readonly #misses: Misses;
  readonly #order: UseOrder | undefined;
  readonly #twins: Twins;
  /** The calls that the replay waits for, and how many of them lie before the latest that it has given out. */
  readonly #expected: readonly ByteCall[];
  #reached = 0;
  readonly #cancels: ReadonlyMap<ByteCall, Deferred<void>>;
  readonly #copied = new WeakMap<ByteCall, Copied | undefined>();

  constructor(calls: readonly ByteCall[], settings: FinderSettings, hasher: IHasher) {
    const [{ used }, reader] = [settings, new RequestReader(settings)];
    const ordinary = calls.filter(({ request }) => !isRoutineHead(request));
    this.reader = reader;
    this.#settings = settings;
    this.#hasher = hasher;
    this.#order = settings.onNote && !settings.alternatives ? new UseOrder(settings.onNote) : undefined;
    this.#twins = new Twins(settings);
    this.#expected = calls.filter((call) => !isRoutine(call));
    this.#index = new CallIndex(ordinary, used, reader, hasher, true);
    const routine = calls.filter(({ request }) => isRoutineHead(request));
    this.#routine = new RoutineCalls(routine, this.#expected, used, reader, hasher);
    this.#histories = new Histories(ordinary, (call) => this.#index.keyOf(call));
    this.#misses = new Misses({
      ordinary,
      routine,
      used,
      reader,
      histories: this.#histories,
      copiedBy: (call) => this.#copiedBy(call),
    });
    this.#cancels = new Map(
      ordinary.filter(({ request }) => kindOf(request) === "cancel").map((call) => [call, deferred()]),
    );
  }

  /** All but a COPY is decided at once, so that the calls of a pipeline are looked for in their order. */
  async identify<T>(
    { request: head, arrived, program }: Exchange<ByteCallHead>,
    then: (identified: Identified) => T,
  ): Promise<T> {
    const request = arrivedRequest(arrived);
    const [asked, input] = [this.reader.read(head, request), new ProgramInput(program, [])];
    const position = this.#histories.positionOf(head);
    const queues = isRoutineHead(head) && madeUpAnswer(asked) === undefined ? [] : this.#index.queuesFor(asked);
    const isCopy = kindOf(head) === "statement" && statementsIn(request).some(({ copy }) => copy?.isFromProgram);
    const model =
      isCopy && !position.hasMissed ? this.#candidates({ asked, position, queues }).next().value : undefined;
    const invitations = model ? invitationsIn(model) : [];
    let data: CopyData | undefined;
    if (model && invitations.length > 0) {
      this.#settings.onUnordered?.(model);
      data = new CopyData(request, this.reader, await createSHA256());
      for (const call of queues.flatMap((queue) => [...queue.unused()]))
        if (call.failure || hasFailed(call)) data.partial.set(this.#copiedBy(call)?.rows ?? 0, undefined);
      await receiveCopy(invitations, program, input, data);
    }
    const sought: Sought = { asked, position, queues, copied: data?.copied };
    const match = this.#match(sought, data);
    // A fork may answer this call in its own way, and the transaction goes on all the same.
    if (match.kind === "found") this.#advance(match.call, position);
    return then({
      match,
      input,
      name: () => callName(asked.head),
      nearest: () => this.#misses.nearest(sought),
      looseMatch: () => this.#misses.looseMatch(sought),
      onRefused: () => {
        position.hasMissed = true;
      },
      script: (given) => {
        const call = given as ByteCall;
        this.#advance(call, position);
        this.#noteOrder(call, asked);
        this.#twins.take(call, queues);
        return scriptFor(call, {
          clock: this.#settings.clock,
          copiesBegun: invitations.length,
          cancel: this.#cancelOf(call, input),
        });
      },
    });
  }

  #match(sought: Sought, data: CopyData | undefined): Match<ByteCall> {
    const { asked, position, queues } = sought;
    const found = (call: ByteCall | undefined): Match<ByteCall> | undefined => call && { kind: "found", call };
    const madeUp = (parts: Part[] | undefined): Match<ByteCall> | undefined => parts && { kind: "made-up", parts };
    if (position.hasMissed && kindOf(asked.head) === "statement") {
      position.hasMissed = statementsIn(asked.request)[0]?.action.kind !== "back-to-savepoint";
      return { kind: "made-up", parts: answerAfterMiss(asked) };
    }
    for (const call of this.#candidates(sought))
      if (!data || this.#hasSameData(call, data)) return { kind: "found", call };
    const standard = madeUpAnswer(asked);
    const nextSeq = this.#expected[this.#reached]?.seq ?? Number.POSITIVE_INFINITY;
    const success = standard || !isRoutineHead(asked.head) ? undefined : this.#routine.successFor(asked, nextSeq);
    // On a connection that has a statement already, what failed when it was prepared fails when it is executed.
    const asPrepared: Asked = { ...asked, head: { ...asked.head, headers: [["call", "prepare"]] } };
    const failure =
      this.#routine.failureFor(asked, !standard && !success) ??
      (standard || success ? undefined : this.#routine.failureFor(asPrepared, true));
    const answers = queues.reduce((count, { calls }) => count + calls.length, 0);
    const isUsedUp = answers > 0 && !data && queues.every(({ next }) => !next);
    const miss: Match<ByteCall> = isUsedUp ? { kind: "used-up", answers } : { kind: "unknown" };
    const loose = (): Part[] | undefined => (this.#settings.loose ? this.#misses.looseDescription(sought) : undefined);
    return found(failure) ?? madeUp(standard) ?? found(success) ?? madeUp(loose()) ?? miss;
  }

  /** The unused calls that have this request, after the same statements. The one that came next when recorded is first. */
  *#candidates({ asked, position, queues }: Sought): Generator<ByteCall, undefined> {
    const { used, alternatives } = this.#settings;
    const content = asked.request.types ? this.reader.content(asked) : new Map();
    const fits = (call: ByteCall): boolean => formChanges(call, asked.request, content).length === 0;
    const expected = this.#histories.expectedAt(position);
    const isQueued = ({ calls: [first] }: CallQueue<ByteCall>): boolean =>
      first !== undefined && expected !== undefined && this.#index.keyOf(first) === this.#index.keyOf(expected);
    if (expected && !used.has(expected) && queues.some(isQueued) && fits(expected)) yield expected;
    for (const queue of queues) {
      // A run that is mixed from two has no true order within its transactions.
      for (const call of queue.unused())
        if ((alternatives || this.#histories.follows(call, position)) && fits(call)) yield call;
    }
  }

  #hasSameData(call: ByteCall, data: CopyData): boolean {
    const { text, rows = 0, isWhole } = this.#copiedBy(call) ?? {};
    return isWhole ? text === data.copied.text : rows === 0 || text === data.partial.get(rows);
  }

  #copiedBy(call: ByteCall): Copied | undefined {
    if (!this.#copied.has(call))
      this.#copied.set(call, copiedIn(requestOf(call), sentMessages(call), this.reader, this.#hasher));
    return this.#copied.get(call);
  }

  #advance(call: ByteCall, position: Position): void {
    if (isRoutine(call)) return;
    if (!isRoutineHead(call.request)) position.last = call;
    while ((this.#expected[this.#reached]?.seq ?? Number.POSITIVE_INFINITY) <= call.seq) this.#reached++;
    this.#cancels.get(call)?.resolve();
  }

  #noteOrder(call: ByteCall, { head, request }: Asked): void {
    if (kindOf(head) !== "statement" || isRoutineHead(head)) return;
    for (const { table, action } of statementsIn(request))
      if (table) this.#order?.take(call, `${databaseUrl(head)}/${table}`, mayWrite(action), () => `the table ${table}`);
  }

  #cancelOf(call: ByteCall, input: ProgramInput): Playing["cancel"] {
    const end = call.events.at(-1)?.time ?? 0;
    for (const [cancel, { promise }] of outcomeOf(call).error === QUERY_CANCELED ? this.#cancels : []) {
      const isDuring = cancel.seq > call.seq && cancel.request.time <= end;
      if (isDuring && sqlOf(requestOf(cancel)) === sqlOf(requestOf(call)))
        return { time: cancel.request.time, made: Promise.race([promise, input.drain()]) };
    }
    return undefined;
  }
}
