import { writeJson } from "../../../match/mix/json-fields.ts";
import type { NewIds } from "../../../match/rpc-ids.ts";
import { decodeUtf8 } from "../../../model/bytes.ts";
import type { ByteCallHead } from "../../../model/call-head.ts";
import { failedChannel } from "../../../model/channels.ts";
import type { Channel, FailurePart, Part } from "../../../model/exchange.ts";
import type { Header } from "../../../model/http.ts";
import { type Deferred, deferred } from "../../../model/waiting.ts";
import { type RpcLine, readRpcLine } from "../../../wire/json-rpc-lines.ts";
import { partsOf } from "../../command/steps.ts";
import { Mailbox } from "../../mailbox.ts";
import { type LiveProcess, type McpExchange, operationOf } from "../mcp-call.ts";
import { cancelledId, idOf, isAnswer, isIntroduction, isRequest, LISTEN, mayWrite } from "../messages.ts";
import { errorAnswer } from "../replay/own-answers.ts";
import type { PacedOutput } from "./paced-output.ts";
import type { RealServer } from "./real-server.ts";

export interface Surroundings {
  /** What the heads of all the process's calls have in common. */
  readonly head: ByteCallHead;
  readonly real: RealServer;
  objection(): string | undefined;
  respond(exchange: McpExchange): Promise<void>;
  readonly output: PacedOutput;
}

interface OpenCall {
  readonly head: ByteCallHead;
  readonly line: RpcLine;
  /** What the program goes on to do in the call. */
  readonly input: Mailbox;
  readonly over: Deferred<void>;
  /** We have answered it with an error, so the program must get no more of it. */
  isBroken?: boolean;
  /** For a request of the server's: it came from the real one, which is waiting. */
  isFromReal?: boolean;
}

const END: Part = { kind: "end" };
const CANCELLATION: FailurePart = { kind: "failure", reason: "closed", message: "the program cancelled it" };
const NEVER_ASKED =
  "it came from the recording, so no real server waits for its answer; fork at the call that caused it";

/** The program's end of the calls to one process. It begins a call for each request, from either side. */
export class ProgramSide implements LiveProcess {
  readonly ids: NewIds = new Map();
  readonly #around: Surroundings;
  readonly #requests = new Set<OpenCall>();
  readonly #questions = new Set<OpenCall>();
  /** The server's requests that the program is still to answer, by their ids. */
  readonly #unanswered = new Map<string, OpenCall>();

  constructor(around: Surroundings) {
    this.#around = around;
  }

  get isReal(): boolean {
    return this.#around.real.isRunning;
  }

  questionsAnswered(): Promise<unknown> | undefined {
    if (this.#questions.size === 0) return undefined;
    return Promise.all(Array.from(this.#questions, ({ over }) => over.promise));
  }

  /** False if the line belongs to no call, as an answer that nobody asked for. */
  take(line: RpcLine): boolean {
    if (line.messages.every(isAnswer)) return this.#answer(line);
    const cancelled = line.messages.map(cancelledId).filter((id) => id !== undefined);
    for (const call of cancelled.length > 0 ? this.#requests : []) {
      const isMeant = call.line.messages.every((message) => isRequest(message) && cancelled.includes(idOf(message)));
      if (isMeant) this.#close(call, [CANCELLATION]);
    }
    this.#request(line);
    return true;
  }

  /** Gives the program a line of the server's. */
  show(bytes: Uint8Array, line: RpcLine | undefined): Promise<void> {
    const written = this.#around.output.write(partsOf({ kind: "stdout", bytes }));
    if (line?.messages.some(isRequest)) this.#question(line);
    return written;
  }

  /** Nothing more can pass between the two. `failure` says why, if the program left first. */
  close(failure?: FailurePart): void {
    for (const call of [...this.#requests, ...this.#questions]) this.#close(call, failure ? [failure] : []);
  }

  #request(line: RpcLine): void {
    const { real, objection, output } = this.#around;
    const call = this.#open(line, []);
    this.#requests.add(call);
    real.remember(line);
    let isAnswered = false;
    let keepApart: (() => void) | undefined;
    const write = async (parts: readonly Part[]): Promise<void> => {
      const lines = call.isBroken ? [] : parts.flatMap((part) => (part.kind === "data" ? [part.bytes] : []));
      const written = lines.map((bytes) => {
        const said = mayHaveMethod(bytes) ? readRpcLine(bytes) : undefined;
        if (said?.messages.some(isAnswer) ?? true) keepApart?.();
        const shown = this.show(bytes, said);
        if (said && operationOf(said) === "notifications/progress") keepApart = output.noteProgress();
        return shown;
      });
      isAnswered = true;
      if (lines.length < parts.length) this.#close(call, []);
      await Promise.all(written);
    };
    const resume = async (): Promise<Channel> =>
      this.#requests.has(call) ? real.listenAgain(line, () => isAnswered) : failedChannel(CANCELLATION);
    this.#begin(call, [{ kind: "data", bytes: line.bytes }, END], write, {
      forward: () => real.send(line),
      objection,
      ...(operationOf(line) === LISTEN && { resume, closing: () => call.over.promise }),
      // A server may have made its files as it started. A replay may leave out a ping, and its changes with it.
      changesFiles: () =>
        operationOf(line) !== "ping" && line.messages.some((message) => mayWrite(message) || isIntroduction(message)),
    });
  }

  #question(line: RpcLine): void {
    const { real } = this.#around;
    const call = this.#open(line, [["asked-by", "server"]]);
    const waiting = [...this.#requests].filter((request) => operationOf(request.line) !== LISTEN);
    // A real server asks for the roots again, but a replayed result may have come of the recorded ones.
    const isHarmless =
      operationOf(line) === "ping" || [call, ...waiting].every((one) => one.line.messages.every(isIntroduction));
    call.isFromReal = real.calls.hasAsked(line);
    this.#questions.add(call);
    for (const request of line.messages.filter(isRequest)) this.#unanswered.set(idOf(request), call);
    const write = async (parts: readonly Part[]): Promise<void> => {
      this.#close(call, []);
      const refusal = parts.find((part) => part.kind === "failure" && part.reason === "reset");
      if (refusal?.kind === "failure") await Promise.all(waiting.map((request) => this.#break(request, refusal)));
    };
    this.#begin(call, [{ kind: "data", bytes: line.bytes }], write, {
      forward: (parts) => real.calls.awaitAnswer(parts),
      objection: () => (call.isFromReal || isHarmless ? undefined : NEVER_ASKED),
    });
  }

  #answer(line: RpcLine): boolean {
    const calls = line.messages.map((message) => this.#unanswered.get(idOf(message)));
    const call = calls.find(Boolean);
    for (const message of line.messages) this.#unanswered.delete(idOf(message));
    if (call?.isFromReal) this.#around.real.answer(line);
    // One batch may answer requests that were made apart. It is kept in the first of them.
    for (const each of new Set(calls)) {
      const data: Part[] = each === call ? [{ kind: "data", bytes: line.bytes }] : [];
      const isWhole = !each?.line.messages.some((one) => this.#unanswered.get(idOf(one)) === each);
      void each?.input.put(isWhole ? [...data, END] : data);
    }
    return call !== undefined;
  }

  /** What the server would have made of another answer can't be known, so the requests that waited get the error. */
  async #break(call: OpenCall, failure: FailurePart): Promise<void> {
    if (!this.#requests.has(call)) return;
    call.isBroken = true;
    this.#close(call, [failure]);
    for (const part of errorAnswer(call.head, failure.message))
      if (part.kind === "data") await this.show(part.bytes, undefined);
  }

  #open(line: RpcLine, own: readonly Header[]): OpenCall {
    const { head } = this.#around;
    const ids = line.messages.filter(isRequest).map((request) => request.get("id") ?? null);
    const id: Header[] = ids.length > 0 ? [["id", writeJson(line.isBatch ? ids : (ids[0] ?? null))]] : [];
    const headers: Header[] = [...head.headers, ...own, ["method", operationOf(line)], ...id];
    return { head: { ...head, headers }, line, input: new Mailbox(), over: deferred() };
  }

  #begin(
    { head, line, input }: OpenCall,
    arrived: readonly Part[],
    write: Channel["write"],
    live: Pick<McpExchange, "forward" | "objection" | "resume" | "closing" | "changesFiles">,
  ): void {
    const program = { read: () => input.read(), write };
    void this.#around.respond({ request: head, arrived, program, line, server: this, ...live });
  }

  #close(call: OpenCall, last: readonly Part[]): void {
    this.#requests.delete(call);
    this.#questions.delete(call);
    void call.input.end(last);
    call.over.resolve();
  }
}

/** Spares a long result from being parsed once more. */
function mayHaveMethod(line: Uint8Array): boolean {
  return decodeUtf8(line).includes('"method"');
}
