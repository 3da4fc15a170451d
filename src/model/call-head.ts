import type { Header, RequestHead } from "./http.ts";

/** How a call begins in a protocol other than HTTP. The question and its answer are bytes that the protocol reads. */
export interface ByteCallHead {
  /** The protocol's name. */
  readonly protocol: string;
  /** `host:port`. */
  readonly endpoint: string;
  /** Named facts that aren't among the bytes, such as which database the connection was opened for. */
  readonly headers: readonly Header[];
}

/** All that is known of a call as it begins. */
export type CallHead = RequestHead | ByteCallHead;
