import { type Line, Printer } from "../../src/cli/printer.ts";

/** What the lines look like on stdout. */
export function printed(lines: readonly Line[], { isTerminal = false, env = {} } = {}) {
  const written: string[] = [];
  const write = async (data) => written.push(data) > 0;
  void new Printer({ stdout: { isTerminal, write } } as never, env).result(lines);
  return written.join("").trimEnd();
}
