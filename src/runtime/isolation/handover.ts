// What a process tells the copy of itself that it starts in a new network namespace.
import { readlinkSync } from "node:fs";
import { CodeInstancesError } from "../../model/errors.ts";
import type { Environment } from "../../model/processes.ts";
import { interfaceLeadingOut } from "./way-out.ts";

const VARIABLE = "CODEINSTANCES_ISOLATION";
/** The shell on the way sets these, and drops any variable whose name it couldn't spell. */
const SHELL_VARIABLES = ["PWD", "OLDPWD", "SHLVL", "_", "IFS", "OPTIND", "PS1", "PS2", "PS4"];

interface Handover {
  /** The namespace that was left. */
  readonly outside: string;
  /** Variables to put back. Null for one that wasn't set. */
  readonly restore: Readonly<Record<string, string | null>>;
  readonly staged?: string | undefined;
}

let staged: string | undefined;

/** In the copy: the folder in which S3 stores were copied for it, if any were. */
export function stagedStores(): string | undefined {
  return staged;
}

export function cantIsolate(reason: string): CodeInstancesError {
  return new CodeInstancesError("start", `can't isolate the program: ${reason}`);
}

export function withHandover(env: Environment, stagedIn?: string): Environment {
  const names = [...SHELL_VARIABLES, ...Object.keys(env).filter((name) => !/^[a-z_]\w*$/i.test(name))];
  const restore = Object.fromEntries(names.map((name) => [name, env[name] ?? null]));
  return {
    ...env,
    [VARIABLE]: JSON.stringify({ outside: ownNamespace(), restore, staged: stagedIn } satisfies Handover),
  };
}

/** True in the copy, once the kernel has confirmed its isolation. Throws in a copy that isn't isolated. Call it once. */
export function acceptHandover(): boolean {
  const handover = parseHandover(process.env[VARIABLE]);
  delete process.env[VARIABLE];
  if (!handover) return false;
  if (handover.outside === ownNamespace()) throw cantIsolate("unshare made no new network namespace");
  const wayOut = interfaceLeadingOut();
  if (wayOut) throw cantIsolate(`its network namespace has the interface ${wayOut}`);
  for (const [name, value] of Object.entries(handover.restore)) {
    if (value === null) delete process.env[name];
    else process.env[name] = value;
  }
  staged = handover.staged;
  return true;
}

function parseHandover(text = ""): Handover | undefined {
  try {
    const { outside, restore, ...more }: Partial<Handover> = JSON.parse(text);
    return outside && restore ? { outside, restore, ...more } : undefined;
  } catch {
    return undefined;
  }
}

function ownNamespace(): string {
  return readlinkSync("/proc/self/ns/net");
}
