import { decodeLatin1 } from "../model/bytes.ts";
import { fileNameOf } from "../model/paths.ts";

// A program that is paused looks like one that is stuck. These are the signs that tell them apart.

export function startsDebugger(command: readonly string[]): boolean {
  return command.some(
    (word) => /^(?:i?pdb|pudb|debugpy|gdb|lldb|dlv)$/.test(fileNameOf(word)) || word.startsWith("--inspect"),
  );
}

export function showsDebugger(output: Uint8Array): boolean {
  return /\(Pdb\+*\) |ipdb> |Debugger attached/.test(decodeLatin1(output.subarray(-200)));
}
