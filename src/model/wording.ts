import type { Ending } from "./events.ts";

/** `1 call`, `2 calls`. */
export function counted(count: number, noun: string): string {
  return `${count} ${noun}${count === 1 ? "" : "s"}`;
}

export function describeEnding({ code, signal }: Ending): string {
  return signal === null ? `exit ${code}` : `signal ${signal}`;
}

export function shortened(text: string, length: number): string {
  return text.length <= length ? text : `${text.slice(0, length - 1)}…`;
}
