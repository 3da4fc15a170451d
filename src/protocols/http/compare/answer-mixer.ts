import { tryDecodeBody } from "../../../match/decode-body.ts";
import { type AnswerEvents, answerOf, isAskedInFull } from "../../../match/mix/answer-events.ts";
import {
  type AnswerMixer,
  headerFields,
  jsonAnswerFields,
  LONGEST_VALUE,
  OF_THE_BYTES,
} from "../../../match/mix/answer-fields.ts";
import { mixJson } from "../../../match/mix/json-fields.ts";
import { encodeUtf8, equalBytes, textOf } from "../../../model/bytes.ts";
import type { Codecs } from "../../../model/codecs.ts";
import { type Header, headerValue } from "../../../model/http.ts";
import { bodyPieces, type HttpCall, readWhole, sizeOf } from "../../../model/run.ts";
import type { AnswerField } from "../../../model/shrink-result.ts";
import { counted, shortened } from "../../../model/wording.ts";
import { contentEncodings } from "../../../wire/content-encoding.ts";
import { MAX_HELD_BYTES } from "../match/request-body.ts";
import { type StructuredBody, structuredBody } from "./structured-body.ts";

interface Whole {
  readonly call: HttpCall;
  readonly status: number;
  readonly headers: readonly Header[];
  readonly body: Uint8Array;
  readonly structure: StructuredBody | undefined;
}

/** Mixes two HTTP answers by their status, each header and each field of a JSON or event-stream body. */
export class AnswerFieldMixer implements AnswerMixer {
  readonly fields: readonly AnswerField[];
  readonly #good: Whole;
  readonly #bad: Whole;

  private constructor(good: Whole, bad: Whole) {
    [this.#good, this.#bad] = [good, bad];
    const status = { kind: "status", path: "status", good: `${good.status}`, bad: `${bad.status}` } as const;
    this.fields = [
      ...(good.status === bad.status ? [] : [status]),
      ...bodyFields(good, bad),
      ...headerFields(good.headers, bad.headers),
    ];
  }

  /** Undefined unless both are plain HTTP answers that arrived whole. */
  static between(good: HttpCall, bad: HttpCall, codecs: Codecs): AnswerMixer | undefined {
    const [one, other] = [wholeAnswer(good, codecs), wholeAnswer(bad, codecs)];
    return one && other && new AnswerFieldMixer(one, other);
  }

  async mix(taken: readonly AnswerField[]): Promise<AnswerEvents> {
    const [good, bad] = [this.#good, this.#bad];
    const pathsOf = (wanted: AnswerField["kind"]): Set<string> =>
      new Set(taken.filter(({ kind }) => kind === wanted).map(({ path }) => path));
    const [jsonPaths, headerPaths] = [pathsOf("json"), pathsOf("header")];
    const isTaken = ([name]: Header): boolean => headerPaths.has(`header ${name.toLowerCase()}`);
    const plain =
      jsonPaths.size > 0 && good.structure && bad.structure
        ? encodeUtf8(
            good.structure.write(
              mixJson(good.structure.value, bad.structure.value, ({ path }) => jsonPaths.has(path || "$")),
            ),
          )
        : (pathsOf("body").size > 0 ? bad : good).body;
    const { bytes, framing } = await encodedLike(bad.headers, plain);
    const headers = [...good.headers.filter((header) => !isTaken(header)), ...bad.headers.filter(isTaken)];
    const { response, seq: call, request } = (pathsOf("status").size > 0 ? bad : good).call;
    if (!response) throw new TypeError("a whole answer has a response");
    const at = { call, time: response.time, side: "response" } as const;
    const isBodiless = request.method === "HEAD" || response.status === 204 || response.status === 304;
    return [
      {
        ...response,
        headers: [...headers.filter(([name]) => !OF_THE_BYTES.test(name)), ...(isBodiless ? [] : framing)],
      },
      ...(isBodiless ? [] : [{ ...at, kind: "data", bytes: { size: bytes.length, read: () => bytes } } as const]),
      { ...at, kind: "end" },
    ];
  }
}

function wholeAnswer(call: HttpCall, codecs: Codecs): Whole | undefined {
  const { response } = call;
  const [last, pieces] = [answerOf(call).at(-1), bodyPieces(call, "response")];
  const isWhole = last?.kind === "end" && !last.trailers?.length && !call.failure && isAskedInFull(call);
  if (!response || !isWhole || response.status === 101 || sizeOf(pieces) > MAX_HELD_BYTES) return undefined;
  const { status, headers } = response;
  const body = headerValue(headers, "grpc-status") ? undefined : tryDecodeBody(readWhole(pieces), headers, codecs);
  return body && { call, status, headers, body, structure: structuredBody(body, headers) };
}

function bodyFields(good: Whole, bad: Whole): AnswerField[] {
  if (equalBytes(good.body, bad.body)) return [];
  if (!good.structure || good.structure.outline !== bad.structure?.outline) {
    const shown = ({ body }: Whole): string => shortened(textOf(body) ?? counted(body.length, "byte"), LONGEST_VALUE);
    return [{ kind: "body", path: "body", good: shown(good), bad: shown(bad) }];
  }
  return jsonAnswerFields(good.structure.value, bad.structure.value);
}

/** A program may unpack gzip or deflate by hand, so those stay. Other encodings are left off. */
async function encodedLike(
  headers: readonly Header[],
  plain: Uint8Array,
): Promise<{ bytes: Uint8Array; framing: Header[] }> {
  const encoding = contentEncodings(headers).join();
  if (encoding !== "gzip" && encoding !== "deflate")
    return { bytes: plain, framing: [["content-length", `${plain.length}`]] };
  const packed = new Blob([plain.slice()]).stream().pipeThrough(new CompressionStream(encoding));
  const bytes = new Uint8Array(await new Response(packed).arrayBuffer());
  const framing: Header[] = [
    ["content-encoding", encoding],
    ["content-length", `${bytes.length}`],
  ];
  return { bytes, framing };
}
