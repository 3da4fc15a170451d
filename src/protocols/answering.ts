import type { IgnoreRule } from "../match/ignore-rule.ts";
import type { CallHead } from "../model/call-head.ts";
import type { Change } from "../model/change.ts";
import type { Clock } from "../model/clock.ts";
import type { Codecs } from "../model/codecs.ts";
import type { CallEvent } from "../model/events.ts";
import type { Exchange, GivenAnswer, Part } from "../model/exchange.ts";
import type { DivergenceFacts, RequestName } from "../model/report.ts";
import type { Call, StoredBytes } from "../model/run.ts";
import type { Sanitizer } from "../model/sanitizer.ts";
import type { ProgramInput } from "./program-input.ts";

/** What a replay or a fork needs of a protocol in order to stand in for its servers. */
export interface Answering<Head extends CallHead, Recorded extends Call> {
  /**
   * For one replay. `calls` are all of the protocol's calls that the program is expected to make, and its routine
   * calls, in order. A routine call never counts as used.
   */
  finder(calls: readonly Recorded[], settings: FinderSettings): Promise<CallFinder<Head>>;
  /** The answer to a call that can't be answered, in a form that clients show and don't retry. */
  refusal(request: Head, why: string): Part[];
  /** How to end an answer that has begun and can't go on. */
  interruption(request: Head, why: string): Part[];
  /** The user's made-up answer, in the protocol's own form. */
  givenAnswer(request: Head, answer: GivenAnswer): Part[];
  /** For a host that is ignored: takes whatever is sent, and reports success. */
  answerHarmlessly(exchange: Exchange<Head>, clock: Clock): Promise<void>;
  /** The name in a TLS handshake (ALPN) under which a recorded call was made. */
  alpnOf(call: Recorded): string | undefined;
  /** Names a live call in a message. It must hold no credential. */
  label(request: Head): string;
  /** The texts in a head that can hold a credential, decoded, each with a name such as `its URL`. */
  credentialPlaces(request: Head): (readonly [place: string, text: string])[];
  /**
   * For a fork that has gone live on a server with state. `replayed` are the calls to that server which it never saw,
   * in order. Gives a sentence on what it therefore lacks, or undefined if those calls changed nothing.
   */
  whatServerLacks?(replayed: readonly Recorded[]): string | undefined;
}

export interface FinderSettings {
  readonly codecs: Codecs;
  readonly clock: Clock;
  /** The calls, of every protocol, that have been given out so far. */
  readonly used: ReadonlySet<Call>;
  /** Applied to recorded and live requests alike, so that another credential makes no other request. */
  readonly sanitizer?: Sanitizer;
  readonly ignore?: readonly IgnoreRule[];
  readonly ignoreToolResults?: boolean;
  /** Told of a difference that was let pass. */
  onNote?(note: string): void;
  /** Told of what may explain a divergence. It is shown only if there is one. */
  onHint?(hint: string): void;
  /** Told that the program made `call` before `expected`, and is known not to have been racing with itself. */
  readonly onSwapped?: ((call: Call, expected: Call) => void) | undefined;
  /** Under `strict`, told of such a change of places even if it may be a race. */
  readonly onReordered?: ((call: Call, expected: Call) => void) | undefined;
  /** Told of a call whose request is read to its end before it is taken. No other call's answer waits for it then. */
  onUnordered?(call: Call): void;
  /** Set for a run that `shrink` has mixed from two, and in which a step may be there as each of them asked it. */
  readonly alternatives?: ReadonlyMap<Call, Call> | undefined;
  /** Changed requests may be given the nearest call. */
  readonly loose?: boolean;
}

export interface CallFinder<Head extends CallHead = CallHead> {
  /**
   * Reads as much of a request as it takes to tell which recorded call it is. `then` must run in the same tick as that
   * decision, so that two requests can't both be found to be one call.
   */
  identify<T>(exchange: Exchange<Head>, then: (identified: Identified) => T): Promise<T>;
  /** The ignore rules that apply to nothing in these calls. Asked once the program has ended. */
  idleRules(): readonly IgnoreRule[];
}

export type Match<Recorded extends Call = Call> =
  | { readonly kind: "found"; readonly call: Recorded }
  /** A routine call that the recording lacks and whose answer is always the same, such as a pool's ping. */
  | { readonly kind: "made-up"; readonly parts: readonly Part[] }
  | { readonly kind: "used-up"; readonly answers: number }
  | { readonly kind: "unknown" };

/** A recorded call that is like a request, and what has changed since. */
export interface Nearest<Recorded extends Call = Call> {
  readonly call: Recorded;
  readonly changes: Change[];
}

/** A request that has been looked for among the recorded calls. */
export interface Identified {
  readonly match: Match;
  /** What the program still sends in this call. */
  readonly input: ProgramInput;
  /** Without credentials. */
  name(): RequestName;
  /** The call that the request was most likely meant to be. */
  nearest(): Nearest | undefined;
  /** The nearest unused call whose answer could serve the request. */
  looseMatch(): Nearest | undefined;
  /** Sent for a miss in place of the refusal, where a client would answer an error by connecting again without end. */
  inPlaceOfRefusal?(): Part[] | undefined;
  /** Told that the request has been reported as a miss, and will get the protocol's refusal. */
  onRefused?(): void;
  /**
   * How to answer the request with a call that `match` or `looseMatch` gave. Ask in the tick in which the call is used
   * up. With `onLooseMessage`, a changed message within the call may get the recorded answers too.
   */
  script(call: Call, onLooseMessage?: OnLooseMessage): Script;
}

/** Told that a message of the program's in a call has changed, and is let pass. Only a WebSocket's have numbers. */
export type OnLooseMessage = (number: number | undefined, changes: readonly Change[] | undefined) => void;

/** Whether the program takes a step in good time. */
export type InTime = (step: Promise<void>) => Promise<boolean>;

/** Turns one recorded call into what is sent this time. The player decides when each part goes. */
export interface Script {
  /** The request's body has been compared already. If not, the player compares it as the call goes on. */
  readonly matchedWhole: boolean;
  /** The call holds a connection of a pool until it is answered, so a call that it waits for may be waiting for it. */
  readonly isPooled?: boolean;
  /** What to send for one of the server's events, which is at `index` in the call. */
  partsFor(event: CallEvent<StoredBytes>, index: number): Part[] | Promise<Part[]>;
  /** Checks one of the program's steps. Returning undefined leaves that to the player, which compares bytes. */
  check?(event: CallEvent<StoredBytes>, inTime: InTime): Promise<DivergenceFacts | undefined> | undefined;
  /** Whether the call is over with this event of the server's, whatever the program still had under way. */
  isOverAfter?(event: CallEvent<StoredBytes>): boolean;
  /** Makes the call for real in place of playing it, and says how that differed. */
  runInstead?(): Promise<DivergenceFacts | undefined>;
  /** What to send once every event has been played. */
  afterwards?(): Part[];
  /** Ends the call after a divergence, and tells the program why where the protocol has room for that. */
  breakOff(why: string): Part[];
}
