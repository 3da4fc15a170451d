import type { Files } from "../../model/files.ts";

/** Each command that a request or job starts leaves the file `claims/SCOPE-ID`. This removes those of closed scopes. */
export function sweepClaims(files: Files, folder: string, isOpen: (id: string) => boolean): void {
  try {
    for (const name of files.list(`${folder}/claims`)) {
      const scope = /^(\w+)-/.exec(name)?.[1];
      if (scope && !isOpen(scope)) files.remove(`${folder}/claims/${name}`);
    }
  } catch {
    // There is no such folder under --no-values, or once the run is over.
  }
}

/**
 * Each process with a shim leaves the file `shims/LANGUAGE-PID`, which is empty unless it holds warnings. The function
 * that this gives removes the empty ones of processes that have ended. It waits for one more sweep, so that whoever
 * watches the processes has seen their end, and it leaves one of each language to show that its shim ran.
 */
export function checkInSweeper(files: Files, folder: string): () => void {
  let ended = new Set<string>();
  const languageOf = (name = ""): string => name.replace(/\d+$/, "");
  return () => {
    try {
      const spare = files
        .list(`${folder}/shims`)
        .filter((name, at, all) => languageOf(name) === languageOf(all[at - 1]));
      // Where there is no /proc, nobody watches the processes either.
      const endedNow = spare.filter((name) => !files.kindOf(`/proc/${name.slice(languageOf(name).length)}`));
      for (const path of endedNow.filter((name) => ended.has(name)).map((name) => `${folder}/shims/${name}`))
        if (files.read(path).length === 0) files.remove(path);
      ended = new Set(endedNow);
    } catch {
      // The run is over.
    }
  };
}
