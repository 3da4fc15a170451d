// The members of the Go tool's JSON instances that we read.
import * as v from "valibot";
import { splitUrl } from "../../model/address.ts";
import { encodeUtf8 } from "../../model/bytes.ts";
import {
  anyList,
  base64,
  httpMethod,
  integer,
  listOf,
  members,
  number,
  sortedMap,
  text,
  textOrEmpty,
  timestamp,
} from "../conversion/json-schemas.ts";

const isTrue = v.pipe(
  v.unknown(),
  v.transform((value) => value === true),
);
const body = v.pipe(
  members({ base64: v.optional(base64), text: textOrEmpty }),
  v.transform((saved) => saved.base64 ?? encodeUtf8(saved.text)),
);
const message = { header: sortedMap(listOf(text)), body };
const absoluteUrl = v.pipe(
  text,
  v.check((url) => splitUrl(url) !== undefined, "isn't an absolute URL"),
);

const CALL = v.pipe(
  members({
    seq: v.optional(number()),
    kind: v.pipe(text, v.value("http", 'isn\'t "http"')),
    request: members({ method: httpMethod, url: absoluteUrl, ...message }),
    response: v.optional(members({ status: integer(100, 999), ...message })),
    error: v.optional(text),
    at_ms: number(0),
    duration_ms: number(0),
    from_seq: integer(0, 2 ** 32, 0),
    given: v.unknown(),
  }),
  v.forward(
    v.check((call) => call.response !== undefined || call.error !== undefined, "is missing"),
    ["response"],
  ),
);

const RESULT = members({
  signal: textOrEmpty,
  // Needed only if there is no signal.
  exit_code: v.unknown(),
  duration_ms: number(0),
  timed_out: isTrue,
  stdout: body,
  stderr: body,
  stdout_truncated: isTrue,
  stderr_truncated: isTrue,
});

export const INSTANCE = members({
  tool: textOrEmpty,
  created: timestamp,
  command: members({ argv: listOf(text), dir: textOrEmpty, env: sortedMap(text) }),
  fork: v.optional(members({ parent: text, at: integer(0, 2 ** 32) })),
  values: anyList,
  calls: listOf(CALL),
  result: RESULT,
});

const SIGNATURE = members({
  alg: textOrEmpty,
  public_key: textOrEmpty,
  signer: textOrEmpty,
  signed_at: textOrEmpty,
  // Another algorithm may keep anything in these.
  content: v.unknown(),
  signature: v.unknown(),
});

/** Checked before the rest, so that a changed file is reported as changed. */
export const PROOFS = members({ id: text, signatures: listOf(SIGNATURE) });

export type JsonInstance = v.InferOutput<typeof INSTANCE>;
export type JsonCall = v.InferOutput<typeof CALL>;
export type JsonSignature = v.InferOutput<typeof SIGNATURE>;
