import type { Enclosure } from "../../model/disk.ts";
import type { Files } from "../../model/files.ts";
import { fileNameOf, folderOf } from "../../model/paths.ts";
import type { ProgramOptions } from "../../model/processes.ts";
import type { Runtime } from "../../model/runtime.ts";
import type { Layout } from "../../workspace/copy/layout.ts";

/** The executable may be installed in the workspace, whose copy then hides it. Call this before the layout is finished. */
export function keepStandInSeen(runtime: Runtime, layout: Layout): Runtime {
  const standIn = runtime.standIn();
  const [program = "", ...words] = standIn.command;
  if (runtime.files.kindOf(layout.outside(program)) === "file") return runtime;
  const command = [`${layout.expose(folderOf(program))}/${fileNameOf(program)}`, ...words];
  return { ...runtime, standIn: () => ({ ...standIn, command }) };
}

/**
 * A runtime that takes recorded paths, and acts on the copy: the files that it reads are those that the program sees,
 * and the program that it starts sees the copy. `variables` are the names of those that hold such a path.
 */
export function enclosedRuntime(
  runtime: Runtime,
  { inside, outside }: Layout,
  enclosure: Enclosure,
  { scratch, variables }: { readonly scratch: string; readonly variables: readonly string[] },
): Runtime {
  const { files, processes } = runtime;
  const seen: Files = {
    ...files,
    open: (path) => files.open(outside(path)),
    read: (path) => files.read(outside(path)),
    kindOf: (path) => files.kindOf(outside(path)),
    list: (path) => files.list(outside(path)),
  };
  function enclosed(program: ProgramOptions): ProgramOptions {
    const env = { ...program.env };
    for (const name of [...variables, "PWD"]) if (env[name]) env[name] = inside(env[name]);
    // Landlock forbids new entries in the folders above the original, and the temporary folder may be one.
    if (enclosure.steps[0] === "guard") env.TMPDIR = scratch;
    const command = program.command.map((word) => inside(word));
    return { ...program, command, env, directory: program.directory && inside(program.directory), enclosure };
  }
  return {
    ...runtime,
    files: seen,
    processes: { ...processes, asSeen: inside, start: (program) => processes.start(enclosed(program)) },
  };
}
