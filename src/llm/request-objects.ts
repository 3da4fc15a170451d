import { decodeUtf8 } from "../model/bytes.ts";
import type { Codecs } from "../model/codecs.ts";
import { type Call, isHttp, requestPieces } from "../model/run.ts";
import { contentEncodings } from "../wire/content-encoding.ts";
import { ResentJson } from "../wire/resent-json.ts";
import { type Fields, fieldsOf, soleObject } from "./fields.ts";
import { isNeverJson, mayStartObject, plainBytes } from "./payloads.ts";

/** Reads the requests of a run. A message that is sent again is the same object as it was the first time. */
export class RequestObjects {
  readonly #codecs: Codecs;
  readonly #resent: ResentJson<Fields>;

  constructor(codecs: Codecs) {
    this.#codecs = codecs;
    this.#resent = new ResentJson(codecs, objectIn);
  }

  /** A body that is one JSON object. Of most others, only the first piece is read. Throws only past a limit. */
  of(call: Call): Fields | undefined {
    // Without HTTP around them, as over stdio, the bytes are the message.
    const body = { pieces: requestPieces(call), headers: isHttp(call) ? call.request.headers : [] };
    if (isNeverJson(body)) return undefined;
    const first = contentEncodings(body.headers).length === 0 ? body.pieces[0]?.read() : undefined;
    if (first && !mayStartObject(first)) return undefined;
    const bytes = plainBytes(body, this.#codecs);
    if (!mayStartObject(bytes)) return undefined;
    const split = this.#resent.split(bytes);
    const rest = split && objectIn(split.rest);
    if (!split || !rest) return objectIn(bytes);
    return split.lists.reduce((object, { path, items }) => withMember(object, path, items), rest);
  }
}

function objectIn(bytes: Uint8Array): Fields | undefined {
  return soleObject(decodeUtf8(bytes));
}

function withMember(object: Fields, [key = "", ...deeper]: readonly string[], value: unknown): Fields {
  return { ...object, [key]: deeper.length > 0 ? withMember(fieldsOf(object[key]), deeper, value) : value };
}
