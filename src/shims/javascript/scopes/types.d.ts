export type Header = [name: string, value: string];

export type Scope = InstanceType<typeof import("./scope.cjs").Scope>;
export type Scopes = InstanceType<typeof import("./scopes.cjs").Scopes>;
export type Journal = InstanceType<typeof import("./journal.cjs").Journal>;
export type Served = InstanceType<typeof import("./servers/served.cjs").Served>;
export type Connection = InstanceType<typeof import("./owners/connection.cjs").Connection>;

/** On whose behalf code runs. */
export interface Context {
  /** A scope's id, the process's, or `unknown`. */
  readonly id: string;
  readonly scope?: Scope | undefined;
}

/** A `request` line, without its process. */
export interface RequestFacts {
  readonly method: string;
  readonly target: string;
  readonly version: string;
  readonly scheme: string;
  readonly headers: readonly Header[];
  readonly client: string | undefined;
  readonly listener: string;
}

export type Callable = (...args: never[]) => unknown;

export type { Around } from "../types.d.ts";

/** What is done with each piece of a body, and at its end. */
export interface BodyWatcher {
  onPiece(piece: unknown): void;
  onEnd(): void;
  /** Without an error, the reader has cancelled it. */
  onBroken?(...error: unknown[]): void;
}
