// The parts of a HAR that import reads. A part that only some entries need is `unknown` here and is checked where it is
// used, so that a tool's odd value in a part that isn't needed doesn't cost the entry.
import * as v from "valibot";
import {
  httpMethod,
  integer,
  listOf,
  members,
  number,
  type Schema,
  text,
  textOrEmpty,
  timestamp,
} from "../conversion/json-schemas.ts";

const unknown = v.unknown();

export const HAR = members({
  log: members({
    _requires: listOf(text),
    creator: members({ name: textOrEmpty, version: textOrEmpty }),
    // One at a time, since an unreadable entry is only left out.
    entries: v.nonOptional(v.optional(listOf(unknown))),
  }),
});

/** Enough to tell whether an entry is an HTTP call. */
export const ENTRY_HEAD = members({
  request: members({ method: httpMethod, url: unknown }),
  response: members({
    status: integer(-1, 999, 0),
    _error: unknown,
    _failureText: unknown,
    _failure: members({ reason: unknown, side: unknown }),
  }),
});

const namedHeader = members({ name: text, value: textOrEmpty });
const pairedHeader = v.pipe(
  v.tuple([v.optional(text, ""), textOrEmpty]),
  v.transform(([name, value]) => ({ name, value })),
);
const headers = listOf(v.lazy((header): Schema<HarHeader> => (Array.isArray(header) ? pairedHeader : namedHeader)));

const CONTENT = members({
  mimeType: textOrEmpty,
  size: number(0),
  text: v.optional(text),
  _decoded: unknown,
  encoding: unknown,
  _encoding: unknown,
  compression: unknown,
  params: unknown,
});

const message = {
  httpVersion: textOrEmpty,
  headers,
  _headers: v.optional(headers),
  _trailers: headers,
  bodySize: unknown,
};
const phase = number(0);

export const ENTRY = members({
  request: members({ ...message, postData: CONTENT }),
  response: members({ ...message, content: CONTENT, statusText: textOrEmpty }),
  startedDateTime: timestamp,
  timings: members({ blocked: phase, dns: phase, connect: phase, send: phase, wait: phase, receive: phase }),
  time: number(-1),
  _webSocketMessages: unknown,
  _webSocketControl: unknown,
});

const field = { name: text, value: textOrEmpty };
export const FORM_FIELDS = listOf(members(field));
export const FORM_PARTS = listOf(members({ ...field, fileName: v.optional(text), contentType: textOrEmpty }));

export const SOCKET_MESSAGE_HEAD = members({ opcode: number(1), position: unknown });
export const SOCKET_MESSAGE = members({ data: textOrEmpty, type: text, time: number(0) });

export type HarHeader = v.InferOutput<typeof namedHeader>;
export type HarContent = v.InferOutput<typeof CONTENT>;
export type HarEntryHead = v.InferOutput<typeof ENTRY_HEAD>;
export type HarEntry = v.InferOutput<typeof ENTRY>;
export type FormPart = v.InferOutput<typeof FORM_PARTS>[number];
