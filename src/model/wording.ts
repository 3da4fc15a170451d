import type { Ending, ExitEvent } from "./events.ts";

/** `1 call`, `2 calls`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function describeEnding({ code, signal, outcome }: Ending): string {
  if (outcome !== undefined) return outcome;
  return signal === null ? `exit ${code}` : `signal ${signal}`;
}

/** How a run ended, with the reason if we know one. */
export function describeExit(exit: ExitEvent): string {
  return `${exit.timedOut ? "timed out, " : exit.stopped ? "server stopped, " : ""}${describeEnding(exit)}`;
}

export function shortened(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1)}…`;
}

const MOST_NAMED_CALLS = 8;

/** `call 2`, `calls 2, 4 and 7`. */
export function callNumbers(seqs: readonly number[]): string {
  if (seqs.length === 1) return `call ${seqs[0]}`;
  const [named, rest] =
    seqs.length > MOST_NAMED_CALLS
      ? [seqs.slice(0, MOST_NAMED_CALLS), `${seqs.length - MOST_NAMED_CALLS} more`]
      : [seqs.slice(0, -1), seqs.at(-1)];
  return `calls ${named.join(", ")} and ${rest}`;
}

const MOST_NAMED = 5;

/** `a, b and 3 more`. */
export function someOf(names: readonly string[]): string {
  const more = names.length > MOST_NAMED ? ` and ${names.length - MOST_NAMED} more` : "";
  return names.slice(0, MOST_NAMED).join(", ") + more;
}
