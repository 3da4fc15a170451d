import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { fileURLToPath } from "node:url";
import { messageOf } from "../../model/errors.ts";
import type { GateSupport } from "../../model/gate.ts";
import { isProcClosed, PROC_IS_CLOSED } from "../deno-permissions.ts";
import { isExecutable } from "../executable/executable.ts";
import { unpackedFolder } from "../executable/unpack.ts";

/** From the bundle's entry, from one of its chunks, and from this file in a checkout that has been built. */
const FOLDERS = ["./gate", "../gate", "../../../dist/gate"];

let support: GateSupport | undefined;

export function gatePath(): string | undefined {
  const folders = isExecutable
    ? [`${unpackedFolder()}/gate`]
    : FOLDERS.map((folder) => fileURLToPath(new URL(folder, import.meta.url)));
  return folders.map((folder) => `${folder}/linux-${process.arch}`).find((path) => existsSync(path));
}

/** The first call costs one short-lived process. */
export function gateSupport(): GateSupport {
  support ??= probe();
  return support;
}

function probe(): GateSupport {
  if (process.platform !== "linux") return { obstacle: "the gate works only on Linux" };
  if (isProcClosed()) return { obstacle: PROC_IS_CLOSED };
  const path = gatePath();
  if (!path) return { obstacle: `this copy of codeinstances was built without a gate for ${process.arch}` };
  const { status, stdout, error } = spawnSync(path, ["--probe"], { env: {}, encoding: "utf8" });
  if (error) return { obstacle: `the gate can't be started (${messageOf(error)})` };
  if (status === 0) return { losesPrivileges: stdout.trim() !== "free" };
  return { obstacle: `the gate doesn't work here: ${stdout.trim() || "seccomp can't be used"}` };
}
