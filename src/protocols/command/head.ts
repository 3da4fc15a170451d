import type { ByteCallHead } from "../../model/call-head.ts";
import type { CommandStart } from "../../model/commands.ts";
import { type Header, headerValue } from "../../model/http.ts";
import { fileNameOf } from "../../model/paths.ts";

export const COMMAND_PROTOCOL = "command";

/** No `host:port`, so that no option which names a host applies to commands. */
const ENDPOINT = "local";

/** `base` is the folder in which the run's program started. `isToRun` is for `--run-tool`, and so never in a file. */
export function commandHead(start: CommandStart, base: string, isToRun = false): ByteCallHead {
  const { program, args, cwd, input, nth, starter, turn, ask, background, script } = start;
  const [ownName = program, ...rest] = args;
  const stage = ask === undefined ? background && "background" : "unstarted";
  const headers: (Header | false | undefined)[] = [
    ...[program, ...rest].map((word): Header => ["word", word]),
    fileNameOf(ownName) !== fileNameOf(program) && ["own-name", ownName],
    ["folder", cwd],
    ["base", base],
    ["input", input],
    !!script && ["script", script],
    !!nth && ["nth", String(nth)],
    !!starter && ["starter", starter],
    !!turn && ["turn", String(turn)],
    stage && ["stage", stage],
    isToRun && !stage && ["run", "for real"],
  ];
  return { protocol: COMMAND_PROTOCOL, endpoint: ENDPOINT, headers: headers.filter((header) => !!header) };
}

/** The program and its arguments. */
export function wordsOf({ headers }: ByteCallHead): string[] {
  return headers.flatMap(([name, value]) => (name === "word" ? [value] : []));
}

/** The program's name without its folder. */
export function programOf(head: ByteCallHead): string {
  return fileNameOf(wordsOf(head)[0] ?? "");
}

export function withWords<Head extends ByteCallHead>(head: Head, words: readonly string[]): Head {
  const others = head.headers.filter(([name]) => name !== "word");
  return { ...head, headers: [...words.map((word): Header => ["word", word]), ...others] };
}

/** Empty if the head doesn't have it. */
export function factOf(
  { headers }: ByteCallHead,
  name: "own-name" | "folder" | "base" | "input" | "script" | "nth" | "starter" | "turn" | "stage" | "run",
): string {
  return headerValue(headers, name) ?? "";
}

/** As a shell would take it. */
export function lineOf(words: readonly string[]): string {
  return words.map((word) => (/^[\w@%+=:,./-]+$/.test(word) ? word : `'${word.replaceAll("'", "'\\''")}'`)).join(" ");
}
