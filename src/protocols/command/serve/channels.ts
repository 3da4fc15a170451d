import type { CommandEnding } from "../../../model/commands.ts";
import type { Channel, FailurePart, Part } from "../../../model/exchange.ts";
import { deferred } from "../../../model/waiting.ts";
import { type Frame, textFrame } from "../../../wire/command-frames.ts";
import { endingIn, framesIn, INPUT_LEFT_OPEN, partsOf } from "../steps.ts";
import type { FrameLink } from "./frame-link.ts";

const KILLED: FailurePart = { kind: "failure", reason: "closed", message: "the command was killed" };

/** The program's end of a command: the input and signals that its stand-in gets, and what that is to print. */
export class CallerChannel implements Channel {
  /** As the program was told it. */
  ending: CommandEnding | undefined;
  readonly link: FrameLink;
  readonly #answered = deferred<Frame[]>();
  #reading: Promise<Frame[]> | undefined;
  #hasInputEnded = false;
  #isAnswered = false;
  #hasLeft = false;

  constructor(link: FrameLink) {
    this.link = link;
  }

  partsOf(frames: readonly Frame[]): Part[] {
    return frames.flatMap((frame): Part[] => {
      if (frame.kind === "signal" || (frame.kind === "stdin" && !this.#hasInputEnded)) return partsOf(frame);
      if (frame.kind !== "eof" || this.#hasInputEnded) return [];
      this.#hasInputEnded = true;
      return [{ kind: "end" }];
    });
  }

  async read(): Promise<readonly Part[]> {
    while (!this.#hasLeft && !(this.#isAnswered && this.#hasInputEnded)) {
      this.#reading ??= this.link.read();
      // Once the input has ended only signals can come, and those are of no interest after the command's end.
      const frames = await (this.#hasInputEnded
        ? Promise.race([this.#reading, this.#answered.promise])
        : this.#reading);
      this.#reading = undefined;
      if (frames.length === 0) {
        this.#hasLeft = true;
        if (!this.#isAnswered) return [KILLED];
        return this.#hasInputEnded ? [] : [INPUT_LEFT_OPEN];
      }
      const parts = this.partsOf(frames);
      if (parts.length > 0) return parts;
    }
    return [];
  }

  async write(parts: readonly Part[]): Promise<void> {
    if (this.#isAnswered) return;
    const last = parts.findLast(({ kind }) => kind === "data");
    this.ending ??= last && framesIn(last).map(endingIn).at(-1);
    const written = this.link.pass(parts.filter(({ kind }) => kind === "data"));
    if (parts.some(({ kind }) => kind === "end" || kind === "failure")) {
      this.#isAnswered = true;
      this.#answered.resolve([]);
      if (!this.ending) this.link.peer.end();
    }
    await written;
  }
}

/** The real command's end of a call. `linking` resolves to undefined if the stand-in goes before it has connected that. */
export function realChannel(
  linking: Promise<FrameLink | undefined>,
  first: readonly Part[],
  caller: FrameLink,
): Channel {
  const ended = deferred();
  let isOver = false;
  async function write(parts: readonly Part[]): Promise<void> {
    const isBroken = parts.some(({ kind }) => kind === "failure");
    if (isOver) return;
    isOver = isBroken;
    const link = await linking;
    // A stand-in that has only lost us, at the end of the run, lets its command carry on.
    if (isBroken && !caller.peer.ending) void link?.send(textFrame("stop"));
    if (isBroken) link?.peer.end();
    else await Promise.race([link?.pass(parts), ended.promise]);
  }
  void write(first);
  return {
    write,
    async read(): Promise<readonly Part[]> {
      const frames = isOver ? [] : ((await (await linking)?.read()) ?? []);
      if (isOver) return [];
      const parts: Part[] = frames.flatMap(partsOf);
      if (frames.length > 0 && frames.at(-1)?.kind !== "exit") return parts;
      // A stand-in that is killed closes both of its connections, and the caller's end reports that.
      isOver = true;
      ended.resolve();
      return frames.length > 0 ? [...parts, { kind: "end" }] : [];
    },
  };
}
