import { Printer } from "../../src/cli/printer.ts";
import type { Line } from "../../src/model/printable.ts";

/** What the lines look like on stdout. */
export function printed(lines: readonly Line[], { isTerminal = false, env = {} } = {}) {
  const written: string[] = [];
  const write = async (data) => written.push(data) > 0;
  void new Printer({ stdout: { isTerminal, write } } as never, env).result(lines);
  return written.join("").trimEnd();
}
