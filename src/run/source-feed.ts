import type { Files, TemporaryFolder } from "../model/files.ts";
import { isWithin } from "../model/paths.ts";
import { RecordReader } from "../model/record-reader.ts";
import type { Runtime } from "../model/runtime.ts";

const POLL_MS = 200;
const INSTALLED = /[\\/](?:node_modules|site-packages|dist-packages)[\\/]/;

export interface SourceFeed {
  /** Shims append a path and a NUL to this file for each file that they load: see docs/shim-protocol.md. */
  readonly path: string;
  /** Passes on what is still unread. */
  close(): void;
}

/** Tells `onSource`, once each, of the files that a run's processes load as code, other than installed packages. */
export function followSources(
  { files, shims }: Runtime,
  folder: TemporaryFolder,
  onSource: (path: string) => void,
): SourceFeed {
  const path = folder.write("sources", "");
  const log = new RecordReader(files.follow(path), "\0");
  const ours = realPathOf(files, shims);
  const seen = new Set<string>();
  const told = new Set<string>();
  const add = (name: string): void => {
    if (name === "" || seen.has(name)) return;
    seen.add(name);
    const source = realPathOf(files, name);
    if (told.has(source) || INSTALLED.test(source) || isWithin(ours, source)) return;
    told.add(source);
    onSource(source);
  };
  const drain = (): void => {
    for (const name of log.texts()) add(name);
  };
  const timer = setInterval(drain, POLL_MS);
  return {
    path,
    close(): void {
      clearInterval(timer);
      drain();
      log.close();
    },
  };
}

/** The program may have deleted the file since, or see it in a mount namespace of its own. Its folder is tried then. */
export function realPathOf(files: Files, path: string): string {
  try {
    return files.realPath(path);
  } catch {
    const cut = path.lastIndexOf("/");
    return cut > 0 ? realPathOf(files, path.slice(0, cut)) + path.slice(cut) : path;
  }
}
