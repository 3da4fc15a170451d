import { basename } from "pathe";

/** An uncaught exception or a panic, as a program printed it. */
export interface Exception {
  readonly language: "python" | "javascript" | "go";
  /** Its first line, such as `KeyError: 'price'`. */
  readonly heading: string;
  /** Innermost first, with no frame of the runtime's own. */
  readonly frames: readonly Frame[];
}

export interface Frame {
  /** `function (file)`, with no folder or line number. */
  readonly text: string;
  readonly inLibrary: boolean;
}

/** Where pip, npm, Deno and Go keep packages, and Python its standard library. */
const LIBRARY = /[/\\](?:(?:site|dist)-packages|node_modules|deno[/\\]npm|pkg[/\\]mod|lib[/\\]python[\d.]+t?)[/\\]/;

interface Found extends Exception {
  /** The line at which it starts. */
  readonly at: number;
}

/** The last one in an output. A program that starts another may hold traces in two languages. */
export function findException(lines: readonly string[]): Exception | undefined {
  const [last] = [python, javascript, go].flatMap((find) => find(lines) ?? []).sort((a, b) => b.at - a.at);
  return last && { language: last.language, heading: last.heading, frames: last.frames };
}

function frame(name: string | undefined, path: string): Frame {
  // A trace may come from Windows, so a backslash is a separator here on any system.
  const file = basename(path);
  return { text: name ? `${name} (${file})` : file, inLibrary: LIBRARY.test(path) };
}

function python(printed: readonly string[]): Found | undefined {
  // The members of an exception group stand behind a margin.
  const lines = printed.map((line) => line.replace(/^ +[|+] /, ""));
  const at = lines.findLastIndex((line) => line.endsWith("Traceback (most recent call last):"));
  if (at < 0) return undefined;
  const frames: Frame[] = [];
  for (const line of lines.slice(at + 1)) {
    if (/^\S/.test(line)) return { language: "python", heading: line, frames: frames.reverse(), at };
    const [, path, name] = /^ +File "(.*)", line \d+(?:, in (.+))?$/.exec(line) ?? [];
    if (path && !/^<frozen |[/\\]shims[/\\]python[/\\]/.test(path)) frames.push(frame(name, path));
  }
  return undefined;
}

/** As Node, Bun and Deno start one. A `[cause]` is indented, and so is passed over. */
const JAVASCRIPT_HEADING = /^(?:error: |[\w.$]*(?:Error|Exception)\b)/;
const JAVASCRIPT_FRAME = /^\s+at (?:async )?(?:(.+?) \()?(.+?):\d+(?::\d+)?\)?(?: \{)?$/;
/** A JVM prints its traces in much the same way. */
const JVM_FRAME = /^\tat (\S+)\((\w+\.\w+):\d+\)$/;
const JAVASCRIPT_RUNTIME = /^(?:node:|ext:|bun:|internal[:/]|native|unknown)|[/\\]shims[/\\]javascript[/\\]/;

/** Node points at the line that threw, and prints the error below that, whatever its class is called. */
function isUnderCaret(lines: readonly string[], index: number): boolean {
  return /^\S/.test(lines[index] ?? "") && lines[index - 1] === "" && /^\s*\^+$/.test(lines[index - 2] ?? "");
}

function javascript(lines: readonly string[]): Found | undefined {
  const end = lines.findLastIndex((line) => JAVASCRIPT_FRAME.test(line));
  const at = lines.findLastIndex(
    (line, index) => index < end && (JAVASCRIPT_HEADING.test(line) || isUnderCaret(lines, index)),
  );
  if (at < 0) return undefined;
  const frames: Frame[] = [];
  let inTrace = false;
  for (const line of lines.slice(at + 1, end + 1)) {
    if (inTrace && !/^\s+at /.test(line)) break;
    const [, name, path] = JVM_FRAME.exec(line) ?? JAVASCRIPT_FRAME.exec(line) ?? [];
    inTrace ||= path !== undefined;
    if (path && !JAVASCRIPT_RUNTIME.test(path)) frames.push(frame(name, path));
  }
  const heading = (lines[at] ?? "").replace(/^error: Uncaught (?:\(in promise\) )?/, "");
  return { language: "javascript", heading, frames, at };
}

function go(lines: readonly string[]): Found | undefined {
  const at = lines.findLastIndex((line) => /^(?:panic|fatal error): /.test(line));
  const start = lines.findIndex((line, index) => index > at && /^goroutine \d+ /.test(line));
  if (at < 0 || start < 0) return undefined;
  const frames: Frame[] = [];
  for (let index = start + 1; lines[index]; index += 2) {
    const name = (lines[index] ?? "").replace(/\([^()]*\)$/, "");
    const [, path] = /^\s+(.+):\d+/.exec(lines[index + 1] ?? "") ?? [];
    if (!path) break;
    if (!/^(?:runtime\.|panic$|created by )/.test(name)) frames.push(frame(name, path));
  }
  return { language: "go", heading: lines[at] ?? "", frames, at };
}
