import type { RequestHead } from "../../model/http.ts";
import type { HttpCall } from "../../model/run.ts";
import type { Protocol } from "../protocol.ts";
import { AnswerFieldMixer } from "./compare/answer-mixer.ts";
import { viewAnswer } from "./compare/view-answer.ts";
import { description } from "./description.ts";
import { RequestReader } from "./match/request-reader.ts";
import { HttpRedaction } from "./redact/call-redaction.ts";
import { answering } from "./replay/answering.ts";
import { http1, http2 } from "./serve/wire-formats.ts";

/** HTTP/1.1 and HTTP/2, with what runs over them: WebSocket and gRPC. */
export const http: Protocol<RequestHead, HttpCall> = {
  name: "http",
  wireFormats: [http2, http1],
  answering,
  description,
  redaction: (redactor, onUnchecked) => new HttpRedaction(redactor, onUnchecked),
  views(settings) {
    const reader = new RequestReader(settings);
    return {
      request: (call) => reader.call(call),
      answer: (call) => viewAnswer(call, reader, settings.codecs),
      mixer: (good, bad) => AnswerFieldMixer.between(good, bad, settings.codecs),
    };
  },
  isSameStep: (recorded, live) =>
    "url" in live && recorded.method === live.method && recorded.url.split("?")[0] === live.url.split("?")[0],
};
