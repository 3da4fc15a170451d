import type { Meter } from "../billing/bill.ts";
import { chatMessage, textBlocks } from "../blocks.ts";
import { errorText } from "../call-error.ts";
import { type Answer, modelInPath, type StopWords, stopOf } from "../dialect.ts";
import { type Fields, fieldsOf, isFields, latest, listOf, spelled, stringOf } from "../fields.ts";
import { outputBlocks, readItems, streamedItems } from "../providers/openai-items.ts";
import { openAiTools } from "../providers/openai-responses.ts";
import {
  bringsContent,
  readWith,
  type Said,
  type SocketDialect,
  type SocketTurn,
  type Talk,
  THIS_SESSION,
} from "./talk.ts";

const STOPS: StopWords = { end: ["completed"], length: ["max_output_tokens"], filter: ["content_filter"] };
/** Azure names a deployment. */
const MODEL_IN_QUERY = /[?&](?:model|deployment)=([^&#]+)/;
const SOUND = /^response\.(?:output_)?audio\.delta$/;
/** A program cancels whenever the user speaks, and often the reply has just ended. */
const HARMLESS_ERROR = "response_cancel_not_active";

/** An item for the model to see. Speech gets its transcript later, often after the reply to it. */
interface Input {
  item: Fields;
  transcription?: Meter;
}

interface Exchange {
  /** The session's settings, under those of this one response. */
  readonly settings: Fields;
  readonly inputs: readonly Input[];
  readonly isOutOfBand: boolean;
  readonly start: number;
  readonly events: Said[];
}

/** The server keeps one conversation. The program adds items to it, and a reply is asked for or begins by itself. */
export const openAiRealtime: SocketDialect = {
  provider: "openai",
  api: "realtime",
  opens: ({ from, fields: { type, session, response } }) =>
    from === "server" &&
    ((type === "session.created" && isFields(session)) || fieldsOf(response).object === "realtime.response"),
  read: (messages, url) => readWith(new Reader(modelInPath(url, MODEL_IN_QUERY)), messages),
};

class Reader {
  #session: Fields;
  #pending: Input[] = [];
  readonly #inputsById = new Map<unknown, Input>();
  /** How many of the program's items the server has yet to confirm. */
  #unconfirmed = 0;
  readonly #requests: Said[] = [];
  readonly #exchanges = new Map<unknown, Exchange>();
  readonly #errors: string[] = [];

  constructor(model: string | undefined) {
    this.#session = { model };
  }

  sent(said: Said): void {
    const { type, item } = said.fields;
    if (type === "response.create") this.#requests.push(said);
    if (type !== "conversation.item.create" || !isFields(item)) return;
    this.#pending.push({ item });
    if (isUsers(item)) this.#unconfirmed++;
  }

  received(said: Said): void {
    const { fields } = said;
    switch (fields.type) {
      case "session.created":
      case "session.updated":
        this.#session = { ...this.#session, ...fieldsOf(fields.session) };
        break;
      case "input_audio_buffer.committed":
        this.#add(fields.item_id, speech(undefined));
        break;
      case "conversation.item.added":
      case "conversation.item.created":
        this.#confirm(fieldsOf(fields.item));
        break;
      case "conversation.item.input_audio_transcription.completed":
        this.#transcribe(fields);
        break;
      case "error":
        this.#fail(fieldsOf(fields.error));
        break;
      default:
        this.#addToReply(said);
    }
  }

  talk(): Talk {
    const exchanges = [...this.#exchanges.values()];
    const first = exchanges.find(({ isOutOfBand }) => !isOutOfBand);
    const turns = exchanges.map((exchange) => turnOf(exchange, exchange === first));
    return { turns, unanswered: readItems(this.#pending.map(({ item }) => item)), errors: this.#errors };
  }

  #add(id: unknown, item: Fields): void {
    const input = { item };
    this.#pending.push(input);
    this.#inputsById.set(id, input);
  }

  /** An item that this program didn't send comes from another party to the session, such as a browser. */
  #confirm(item: Fields): void {
    if (!isUsers(item) || this.#inputsById.has(item.id)) return;
    const own =
      this.#unconfirmed > 0 ? this.#pending.filter((input) => isUsers(input.item)).at(-this.#unconfirmed) : undefined;
    if (this.#unconfirmed === 0) this.#add(item.id, item);
    else this.#unconfirmed--;
    if (own) this.#inputsById.set(item.id, own);
  }

  /** Another model makes the transcript, and is charged for apart. */
  #transcribe({ item_id, transcript, usage }: Fields): void {
    const input = this.#inputsById.get(item_id);
    if (!input) return;
    input.item = speech(transcript);
    if (!isFields(usage)) return;
    const { audio, input_audio_transcription: beta } = this.#session;
    const model = stringOf(fieldsOf(fieldsOf(fieldsOf(audio).input).transcription ?? beta).model) ?? "transcription";
    const { seconds } = usage;
    input.transcription =
      typeof seconds === "number"
        ? { model, counts: { audio_seconds: seconds, input_audio_seconds: seconds } }
        : { model, usage: { shape: "realtime", fields: usage } };
  }

  #fail(error: Fields): void {
    if (error.code === HARMLESS_ERROR) return;
    this.#errors.push(errorText(error) ?? "error");
    const isAboutReply = /response/.test(spelled(error.code) + spelled(error.param));
    const refused = this.#requests.findIndex(({ fields }) =>
      fields.event_id ? fields.event_id === error.event_id : isAboutReply,
    );
    if (refused !== -1) this.#requests.splice(refused, 1);
  }

  #addToReply(said: Said): void {
    const { type, response, response_id } = said.fields;
    if (!spelled(type).startsWith("response.")) return;
    const id = response_id ?? fieldsOf(response).id;
    const exchange = this.#exchanges.get(id) ?? (isFields(response) ? this.#begin(id, said.time) : undefined);
    exchange?.events.push(SOUND.test(spelled(type)) ? { ...said, fields: { type } } : said);
  }

  #begin(id: unknown, time: number): Exchange {
    const request = this.#requests.shift();
    const own = fieldsOf(request?.fields.response);
    const isOutOfBand = own.conversation === "none";
    // A response with an input of its own sees nothing else.
    const inputs = Array.isArray(own.input)
      ? listOf(own.input).map((item) => ({ item }))
      : isOutOfBand
        ? []
        : this.#takePending();
    const exchange = {
      settings: { ...this.#session, ...own },
      inputs,
      isOutOfBand,
      start: request?.time ?? time,
      events: [],
    };
    this.#exchanges.set(id, exchange);
    return exchange;
  }

  #takePending(): Input[] {
    const inputs = this.#pending;
    this.#pending = [];
    return inputs;
  }
}

function isUsers({ role, type }: Fields): boolean {
  return role === "user" || type === "function_call_output";
}

function speech(transcript: unknown): Fields {
  return { role: "user", content: [{ type: "input_audio", transcript }] };
}

function turnOf({ settings, inputs, isOutOfBand, start, events }: Exchange, isFirst: boolean): SocketTurn {
  const seesSession = !Array.isArray(settings.input) && !isFirst;
  return {
    prompt: {
      model: stringOf(settings.model),
      tools: openAiTools(settings.tools),
      messages: [
        chatMessage("system", textBlocks(settings.instructions)),
        ...readItems(inputs.map(({ item }) => item)),
      ],
      continues: seesSession ? THIS_SESSION : undefined,
      joins: isOutOfBand ? undefined : THIS_SESSION,
    },
    answer: answerOf(
      events.map(({ fields }) => fields),
      inputs.flatMap(({ transcription }) => transcription ?? []),
    ),
    start,
    end: events.at(-1)?.time ?? start,
    firstContent: events.find(({ fields }) => bringsContent(fields))?.time,
  };
}

function answerOf(events: readonly Fields[], fees: readonly Meter[]): Answer {
  const { id, status, status_details, output, usage } = fieldsOf(latest(events, ({ response }) => response));
  const { reason, error } = fieldsOf(status_details);
  return {
    id: stringOf(id),
    model: undefined,
    blocks: outputBlocks(listOf(output).length > 0 ? listOf(output) : streamedItems(events)),
    stop: status === "in_progress" ? undefined : stopOf(status === "cancelled" ? status : (reason ?? status), STOPS),
    bill: { meters: [{ usage: { shape: "realtime", fields: fieldsOf(usage) } }], fees },
    error: errorText(error) ?? (status === "failed" ? "the response failed" : undefined),
  };
}
