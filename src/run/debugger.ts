import { decodeLatin1 } from "../model/bytes.ts";

// A program that is paused looks like one that is stuck. These are the signs that tell them apart.

export function startsDebugger(command: readonly string[]): boolean {
  return command.some((word) => /^(?:.*\/)?(?:i?pdb|pudb|debugpy|gdb|lldb|dlv)$|^--inspect/.test(word));
}

export function showsDebugger(output: Uint8Array): boolean {
  return /\(Pdb\+*\) |ipdb> |Debugger attached/.test(decodeLatin1(output.subarray(-200)));
}
