import type { StartEvent } from "./events.ts";
import { type Call, type HttpCall, isHttp, type Run } from "./run.ts";

export const SCOPE_KINDS = ["request", "job", "test"] as const;

/** What a run covers, where that is one piece of a program's work and not the whole program. */
export interface Scope {
  readonly kind: (typeof SCOPE_KINDS)[number];
  /** A request's method and path, or the name of the job or test. */
  readonly name: string;
  /** How many requests or jobs its process had begun before it. */
  readonly earlier?: number;
  /** The port or the Unix socket's path at which a request arrived. */
  readonly listener?: string;
  /** The ports and paths that the program asked for beside that one. A replay doesn't send the request to those. */
  readonly otherListeners?: readonly string[];
  /** The `host:port` from which a request came. */
  readonly client?: string;
  /** By name, the temporary folders that a test's runner gave it. A replay may have them at other paths. */
  readonly folders?: Readonly<Record<string, string>>;
}

/**
 * Marks a call that a request or job didn't make itself.
 * `served`: the request that the program served, with its response. `start-up`: made before the program's first request
 * or job. `lead-in`: among the last that a worker made before the job, such as the one that fetched it. `borrowed`: an
 * earlier request's, which left something that this one may have used, such as a token or an open connection.
 */
export const CALL_ROLES = ["served", "start-up", "lead-in", "borrowed"] as const;

export type CallRole = (typeof CALL_ROLES)[number];

/** A replay gives a spare call's answer if it is asked for, and doesn't miss it if not. */
export function isSpare({ request: { role } }: Call): boolean {
  return role !== undefined && role !== "served";
}

export function isServed({ request }: Call): boolean {
  return request.role === "served";
}

export function servedCallOf({ calls }: Pick<Run, "calls">): HttpCall | undefined {
  return calls.filter(isHttp).find(isServed);
}

/** The scope of a run that a replay has to bring about in its program. A test's runner does that itself. */
export function replayedScopeOf({ start: { scope } }: Run): Scope | undefined {
  return scope?.kind === "test" ? undefined : scope;
}

export function whyUnfinished({ scope }: StartEvent): string {
  return scope ? `the ${scope.kind} never ended` : "its recorder stopped before the run had ended";
}

/** A token that a server makes is taken out as its request's file is closed, which a recorder that is killed can't do. */
export function lateTokenRisk(scope: Pick<Scope, "kind"> | undefined, id: string | undefined): string | undefined {
  const isAtRisk = scope?.kind === "request" && id === undefined;
  return isAtRisk ? "if its recorder was killed, it may still hold a token that the server made" : undefined;
}
