import type { Channel, Exchange, Part } from "../../../model/exchange.ts";
import type { Message } from "../../../model/websocket.ts";
import { ProgramInput } from "../../program-input.ts";

/** What the program sends in an HTTP call. Once that has become a WebSocket, the parts are its messages. */
export class HttpInput extends ProgramInput {
  /** WebSocket pings so far. They are answered here, since their timing and content differ on every run. */
  pings = 0;
  readonly #program: Channel;

  constructor({ program, arrived }: Exchange) {
    super(program, arrived);
    this.#program = program;
  }

  protected override unpack(parts: readonly Part[]): readonly Part[] {
    return parts.flatMap((part) =>
      part.kind === "data" && part.messages ? part.messages.flatMap((message) => this.#take(message)) : part,
    );
  }

  #take({ type, bytes }: Message): Part[] {
    if (type === "ping") {
      this.pings++;
      void this.#program.write([{ kind: "message", type: "pong", bytes }]);
    }
    return type === "ping" || type === "pong" ? [] : [{ kind: "message", type, bytes }];
  }
}
