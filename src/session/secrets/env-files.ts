// Programs in every language load `.env` files, and some do so without touching their environment. So we read them too.

import { folderOf, joinPath, pathFrom } from "../../model/paths.ts";
import type { Environment } from "../../model/processes.ts";
import type { Runtime } from "../../model/runtime.ts";
import { isEnvFile } from "../../model/secret-variable.ts";

const LARGEST_BYTES = 1024 * 1024;
/** python-dotenv and others look in the folders above, too. */
const MOST_FOLDERS_UP = 4;

/** The paths, from the run's folder, of the files that its program might load. Some may not exist. */
export function likelyEnvFiles({ files }: Runtime, directory: string, command: readonly string[]): string[] {
  const words = command
    .map((word) => word.replace(/^--[\w-]+=/, ""))
    .filter((word) => /^[^-\0\n][^\0\n]{0,255}$/.test(word));
  const beside = words
    .slice(1)
    .filter((word) => /\.\w+$/.test(word))
    .map((word) => folderOf(word));
  const inFolders = [...new Set([".", ...beside])].flatMap((folder) => {
    try {
      return files.list(pathFrom(directory, folder)).map((name) => joinPath(folder, name));
    } catch {
      return [];
    }
  });
  const above = Array.from({ length: MOST_FOLDERS_UP }, (_, up) => `${"../".repeat(up + 1)}.env`);
  return [...new Set([...words, ...inFolders, ...above].filter(isEnvFile).map((path) => joinPath(path)))];
}

/** Empty for a file that is missing or can't be read, and for a pipe, which only the program may read. */
export async function readEnvFile(runtime: Runtime, path: string): Promise<Environment> {
  let bytes: Uint8Array;
  try {
    const source = runtime.files.open(path);
    bytes = source.read(0, Math.min(source.size, LARGEST_BYTES));
    source.close();
  } catch {
    return {};
  }
  // Most runs have no such file, and shouldn't wait for the decoder to load.
  const { decodeTextFile } = await import("../../format/text-file.ts");
  return runtime.parseEnvFile(decodeTextFile(bytes));
}
