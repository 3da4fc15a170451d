import type { Ending } from "../model/events.ts";
import type { Header } from "../model/http.ts";
import type { CallRole, Scope } from "../model/scope.ts";
import type { GitMode } from "../model/workspace.ts";

/** Bytes that stay in the file until they are asked for. A body's content encoding is undone. */
export interface Content {
  stream(): ReadableStream<Uint8Array>;
  bytes(): Promise<Uint8Array>;
  text(): Promise<string>;
  json(): Promise<unknown>;
}

export interface InstanceRequest {
  readonly method: string;
  readonly url: string;
  /** In their order and letter case, with repeats. */
  readonly headers: readonly Header[];
  readonly body: Content;
}

export interface InstanceResponse {
  readonly status: number;
  readonly headers: readonly Header[];
  readonly body: Content;
}

export interface InstanceMessage {
  readonly from: "program" | "server";
  readonly type: "text" | "binary" | "close" | "ping" | "pong";
  /** Milliseconds into the run. */
  readonly time: number;
  readonly data: Content;
}

export interface InstanceCall {
  /** From 1. */
  readonly seq: number;
  /** Set for a call that a request or job didn't make itself, such as the request that it `served`. */
  readonly role?: CallRole;
  /** Milliseconds into the run. */
  readonly time: number;
  /** Milliseconds. */
  readonly duration: number;
  readonly request: InstanceRequest;
  /** Undefined if none came. */
  readonly response: InstanceResponse | undefined;
  /** Why the call broke off, if it did. */
  readonly error: string | undefined;
  /** Empty unless the call became a WebSocket. */
  readonly messages: readonly InstanceMessage[];
}

export interface InstanceFile {
  /** As git writes it: `100644` for a file, `100755` for an executable and `120000` for a link. */
  readonly mode: GitMode;
  /** A link's is its target. Undefined if it wasn't kept. */
  readonly content: Content | undefined;
  /** Why it wasn't kept: it is a private key or a login, or too large. */
  readonly omitted: "private" | "size" | undefined;
}

export interface InstanceFileChange {
  /** From the workspace's folder, with `/` between names. */
  readonly path: string;
  /** False for a file in a repository that git doesn't track. */
  readonly tracked: boolean;
  /** Undefined for a file that the run added. */
  readonly before: InstanceFile | undefined;
  /** Undefined for a file that the run deleted. */
  readonly after: InstanceFile | undefined;
}

export interface InstanceFiles {
  /** The deepest folder that held the whole workspace. */
  readonly folder: string;
  /** Sorted by path. Undefined if the recorder stopped before it had looked. */
  readonly changes: readonly InstanceFileChange[] | undefined;
}

/** A run, open for reading. Once it is closed, no content can be read from its file. */
export interface Instance extends Iterable<InstanceCall>, Disposable, AsyncDisposable {
  /** Undefined if the run is unfinished. */
  readonly id: string | undefined;
  readonly command: readonly string[];
  /** Set if the run is one request, job or test. */
  readonly scope?: Scope;
  readonly directory: string;
  readonly labels: Readonly<Record<string, string>>;
  readonly startedAt: Date;
  /** Undefined if the run is unfinished, or holds only traffic. */
  readonly ending: Ending | undefined;
  readonly calls: readonly InstanceCall[];
  readonly stdin: Content;
  readonly stdout: Content;
  readonly stderr: Content;
  /** What the run changed. Undefined if it kept no workspace. */
  readonly files: InstanceFiles | undefined;
  close(): void;
}
