import { messageOf } from "../../../model/errors.ts";
import type { Failure } from "../../../model/failure.ts";
import { CLOSED } from "../../../model/failure.ts";
import { Queue } from "../../../model/queue.ts";
import { FLUSH } from "../../../wire/postgres/client-messages.ts";
import { CLIENT } from "../../../wire/postgres/messages.ts";
import type { Backend, Opened } from "../opening/open-connection.ts";
import { SKIPPED } from "../outcome.ts";
import { refusalMessage } from "../refusal.ts";
import { restoreNames, restoreSession } from "./catch-up.ts";
import { LocalAnswers } from "./local-answers.ts";
import type { Output } from "./output.ts";
import { type LinkOwner, ServerLink } from "./server-link.ts";
import type { Step } from "./step.ts";

export interface DispatchOwner extends Omit<LinkOwner, "onProgress"> {
  /** The real server's side has ended. */
  onServerEnd(link: ServerLink): void;
  /** The connection can't go on. */
  breakOff(failure?: Failure): void;
}

/**
 * Takes a connection's steps in order, each to the real server or to be answered here. In a recording all go to the
 * server, and in a replay none. Only a fork has both on one connection.
 */
export class Dispatcher {
  link: ServerLink | undefined;
  readonly #opened: Opened;
  readonly #output: Output;
  readonly #owner: DispatchOwner;
  readonly #local: LocalAnswers;
  readonly #waiting = new Queue<Step>();
  #catchingUp: Promise<void> | undefined;
  #isAdvancing = false;
  #isFlushed = true;
  #isStopped = false;

  constructor(opened: Opened, output: Output, owner: DispatchOwner) {
    this.#opened = opened;
    this.#output = output;
    this.#owner = owner;
    this.#local = new LocalAnswers(output, () => (this.link?.status ?? "I") !== "I");
    if (opened.backend) this.#attach(opened.backend);
  }

  get current(): Step | undefined {
    return this.link?.current ?? this.#waiting.first;
  }

  add(step: Step): void {
    this.#waiting.push(step);
  }

  /** Goes on as far as it is known who answers. */
  advance(): void {
    if (this.#isAdvancing) return;
    this.#isAdvancing = true;
    for (let step = this.#waiting.first; step && !this.#isStopped; step = this.#waiting.first) {
      const isLive = step.call ? step.call.isLive : this.link !== undefined || this.#catchingUp !== undefined;
      if (!(isLive ? this.#send(step) : this.#answer(step))) break;
    }
    this.link?.flush();
    this.#isAdvancing = false;
  }

  /** Logs in if need be, and restores the session. */
  goLive(): Promise<void> {
    if (this.#isStopped || (this.link && this.#local.missed.isEmpty)) return this.#catchingUp ?? Promise.resolve();
    this.#catchingUp ??= this.#catchUp().then(() => {
      this.#catchingUp = undefined;
      this.advance();
    });
    return this.#catchingUp;
  }

  /** Data of a live COPY. It goes with the statement if that is still waiting for a fork's login. */
  sendCopy(step: Step, bytes: Uint8Array): void {
    if (step.isSent) this.link?.flush(bytes);
    else step.messages.push({ type: CLIENT.copyData, bytes });
  }

  stop(like: Failure | undefined): void {
    this.#isStopped = true;
    void this.link?.end(like);
  }

  #send(step: Step): boolean {
    const local = this.#local;
    if (local.skips && step.kind !== "sync") {
      void step.call?.log([], "end", SKIPPED);
      return this.#finish(step);
    }
    if (!this.link || !local.missed.isEmpty || this.#catchingUp) {
      void this.goLive();
      return false;
    }
    local.skips = false;
    restoreNames(this.link, step);
    this.link.send(step);
    step.isSent = true;
    this.#isFlushed = step.kind !== "extended" && step.kind !== "close";
    this.#waiting.shift();
    return true;
  }

  #answer(step: Step): boolean {
    const [{ call }, local, link] = [step, this.#local, this.link];
    if (call && !call.hasHeld && !call.hasAnswered) return false;
    if (link && !link.isIdle) {
      // The server would hold the earlier answers until a Sync that comes after this step.
      if (!this.#isFlushed) link.send({ kind: "flush", messages: [FLUSH] });
      this.#isFlushed = true;
      return false;
    }
    local.skips ||= link?.skips ?? false;
    const succeeded = local.answer(step);
    if (succeeded === undefined) return false;
    this.#finish(step);
    if (call?.failure || local.isFatal || step.messages[0]?.type === CLIENT.terminate)
      this.#owner.breakOff(call?.failure);
    else this.#owner.onDone(step, succeeded);
    if (step.kind === "query" || step.kind === "sync") this.#owner.onReady(local.status);
    return true;
  }

  #finish(step: Step): true {
    step.isDone = true;
    this.#waiting.shift();
    return true;
  }

  async #catchUp(): Promise<void> {
    try {
      const link = this.link ?? this.#attach(await this.#opened.logIn());
      if (this.#isStopped) await link.end(undefined);
      else await restoreSession(link, this.#local.missed.take());
    } catch (error) {
      const refusal = refusalMessage(`the fork can't go live: ${messageOf(error)}`, "FATAL");
      for (const { call } of this.#waiting.drain()) if (call?.isLive) await call.log([refusal], CLOSED);
      this.#output.add(refusal);
      this.#owner.breakOff();
    }
  }

  #attach(backend: Backend): ServerLink {
    const owner = this.#owner;
    const link = new ServerLink(backend, this.#output, {
      ...owner,
      onProgress: () => this.advance(),
      onReady: (status) => {
        this.#local.status = status;
        owner.onReady(status);
      },
    });
    this.link = link;
    void link.run().then(() => owner.onServerEnd(link));
    return link;
  }
}
