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
