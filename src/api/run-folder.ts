import { instancesIn } from "../inspect/find-instances.ts";
import { CodeInstancesError, type FileError } from "../model/errors.ts";
import { fileNameOf, folderOf, instanceBeside, isWithin, joinPath, pathBelow, pathFrom } from "../model/paths.ts";
import { absolutePath } from "../runtime/path-of.ts";
import { runtime } from "../runtime/runtime.ts";
import type { FoundInstances } from "./batch.ts";

/** @internal A folder of runs, for a caller whose paths come from someone else. It gives out no path that leads outside. */
export class RunFolder {
  readonly #root: string;
  /** The folder by its real path, and as it was given, which may be through a link. */
  readonly #spellings: readonly string[];

  constructor(path: string) {
    const kind = runtime.files.kindOf(path);
    if (kind !== "folder")
      throw new CodeInstancesError("file", `can't serve ${path}: ${kind ? "it is not a folder" : "no such folder"}`);
    this.#root = joinPath(runtime.files.realPath(path));
    this.#spellings = [this.#root, joinPath(absolutePath(path))];
  }

  /** The real path of a file or folder inside. A link that leads outside counts as missing, and so tells nothing of what is there. */
  #find(path: string): string {
    const { files } = runtime;
    const tidy = joinPath(pathFrom(this.#root, path));
    if (!this.#spellings.some((folder) => isWithin(folder, tidy)))
      throw new CodeInstancesError("file", `${path} is outside the folder that is served`);
    const real = files.kindOf(tidy) && joinPath(files.realPath(tidy));
    if (real && isWithin(this.#root, real)) return real;
    throw new CodeInstancesError("file", `there is no ${path} in the folder that is served`);
  }

  /** The real path of one run's file. */
  runAt(path: string): string {
    const real = this.#find(path);
    if (runtime.files.kindOf(real) === "file") return real;
    throw new CodeInstancesError("file", `${path} is a folder: name one run in it`);
  }

  /** The run at a path inside, or all the runs below it. There may be none. */
  runsIn(path = "."): FoundInstances {
    const errors: FileError[] = [];
    const isInside = (real: string): boolean => isWithin(this.#root, joinPath(real));
    const files = instancesIn(
      runtime.files,
      [this.#find(path)],
      (file, error) => errors.push({ file, error }),
      isInside,
    );
    return { files, errors };
  }

  /** A name for a new run beside one that `runAt` gave. Not even a link has it, which a write would follow. */
  freeNameBeside(run: string, label: string): string {
    const taken = new Set(runtime.files.list(folderOf(run)).map((name) => name.toLowerCase()));
    for (let number = 1; ; number++) {
      const path = instanceBeside(run, number === 1 ? label : `${label}-${number}`);
      if (!taken.has(fileNameOf(path).toLowerCase())) return path;
    }
  }

  /** A path as `runAt` takes it. */
  nameOf(path: string): string {
    return pathBelow(this.#root, path) ?? path;
  }

  /** A message of ours, with its paths as `runAt` takes them. */
  withNames(message: string): string {
    return this.#root.endsWith("/") ? message : message.replaceAll(`${this.#root}/`, "");
  }
}
