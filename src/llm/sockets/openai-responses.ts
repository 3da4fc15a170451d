import { errorText } from "../call-error.ts";
import { type Fields, fieldsOf, spelled } from "../fields.ts";
import { inputMessages, openAiResponses } from "../providers/openai-responses.ts";
import { bringsContent, readWith, type Said, type SocketDialect, type SocketTurn, type Talk } from "./talk.ts";

const LAST_EVENT = /^(?:error|response\.(?:completed|incomplete|failed))$/;
/** These acknowledge what the program sent, and are no part of a reply. */
const RECEIPT = /^response\.(?:steer|content_part_buffer)\./;

interface Exchange {
  readonly request: Fields;
  readonly start: number;
  /** The input that steered the reply before this one. It comes before the request's own. */
  steering: readonly unknown[];
  readonly events: Said[];
}

/** A `stream_id` names a lane. Lanes run side by side, and each answers its requests in their order. */
interface Lane {
  readonly waiting: Exchange[];
  current?: Exchange | undefined;
}

/** Each `response.create` is the body of a POST to Responses, and is answered by the events of that API's stream. */
export const responsesSocket: SocketDialect = {
  provider: "openai",
  api: "responses",
  opens: ({ from, fields }) =>
    from === "program" && fields.type === "response.create" && openAiResponses.fitsRequest(fields),
  read: (messages) => readWith(new Reader(), messages),
};

class Reader {
  readonly #exchanges: Exchange[] = [];
  readonly #lanes = new Map<unknown, Lane>();
  readonly #byReplyId = new Map<unknown, Exchange>();
  /** By the id of the reply that it steers, the input that no later reply has taken up yet. */
  readonly #steering = new Map<unknown, unknown[]>();
  readonly #errors: string[] = [];

  sent({ fields, time }: Said): void {
    const { type, previous_response_id: steered, input } = fields;
    if (type === "response.create") this.#laneOf(fields).waiting.push(this.#begin(fields, time));
    if (type === "response.steer" && !this.#steering.get(steered)?.push(input)) this.#steering.set(steered, [input]);
  }

  received(said: Said): void {
    const type = spelled(said.fields.type);
    if (type === "response.steer.failed") this.#refuseSteering(said.fields);
    if (RECEIPT.test(type) || (type !== "error" && !type.startsWith("response."))) return;
    const lane = this.#laneOf(said.fields);
    const exchange = type === "error" ? this.#failedIn(lane, said.fields) : this.#answeredIn(lane, said);
    exchange?.events.push(said);
    if (exchange === lane.current && LAST_EVENT.test(type)) lane.current = undefined;
    if (!exchange && type === "error") this.#errors.push(errorText(said.fields.error ?? said.fields) ?? type);
  }

  talk(): Talk {
    const unanswered = [...this.#steering.values()].flat().flatMap(inputMessages);
    return { turns: this.#exchanges.map(turnOf), unanswered, errors: this.#errors };
  }

  /** An error of a reply's stream is numbered as its other events are. Any other refuses a request. */
  #failedIn({ current, waiting }: Lane, error: Fields): Exchange | undefined {
    return current && (error.sequence_number !== undefined || waiting.length === 0) ? current : waiting.shift();
  }

  #answeredIn(lane: Lane, { fields, time }: Said): Exchange | undefined {
    const { id, previous_response_id: previous } = fieldsOf(fields.response);
    const known = this.#byReplyId.get(id);
    if (known) return known;
    if (!lane.current || (fields.type === "response.created" && lane.current.events.some(isCreation))) {
      lane.current = this.#nextIn(lane, previous, time);
    }
    if (id !== undefined && lane.current) this.#byReplyId.set(id, lane.current);
    return lane.current;
  }

  /** After steering, the server begins a reply by itself, with the settings of the one that was steered. */
  #nextIn({ waiting }: Lane, previous: unknown, time: number): Exchange | undefined {
    const isUnasked = this.#steering.has(previous) && waiting[0]?.request.previous_response_id !== previous;
    const settings = this.#byReplyId.get(previous)?.request;
    const next = isUnasked
      ? this.#begin({ ...settings, input: [], previous_response_id: previous }, time)
      : waiting.shift();
    if (!next) return undefined;
    next.steering = this.#steering.get(next.request.previous_response_id) ?? [];
    this.#steering.delete(next.request.previous_response_id);
    return next;
  }

  #refuseSteering({ steer, error }: Fields): void {
    const { previous_response_id: steered, input } = fieldsOf(steer);
    const queued = this.#steering.get(steered) ?? [];
    queued.splice(
      queued.findIndex((one) => spelled(one) === spelled(input)),
      1,
    );
    if (queued.length === 0) this.#steering.delete(steered);
    this.#errors.push(errorText(error) ?? "steering failed");
  }

  #begin(request: Fields, start: number): Exchange {
    const exchange = { request, start, steering: [], events: [] };
    this.#exchanges.push(exchange);
    return exchange;
  }

  #laneOf({ stream_id }: Fields): Lane {
    const lane = this.#lanes.get(stream_id ?? undefined) ?? { waiting: [] };
    this.#lanes.set(stream_id ?? undefined, lane);
    return lane;
  }
}

function isCreation({ fields }: Said): boolean {
  return fields.type === "response.created";
}

function turnOf({ request, start, steering, events }: Exchange): SocketTurn {
  const prompt = openAiResponses.prompt(request, "");
  const { messages } = prompt;
  return {
    // The first message is the instructions.
    prompt: {
      ...prompt,
      messages: [...messages.slice(0, 1), ...steering.flatMap(inputMessages), ...messages.slice(1)],
    },
    answer: openAiResponses.answer(events.map(({ fields }) => fields)),
    start,
    end: events.at(-1)?.time ?? start,
    firstContent: events.find(({ fields }) => bringsContent(fields))?.time,
  };
}
