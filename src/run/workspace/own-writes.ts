// A file that changes while a kept command runs may be the program's own work. If it were kept as the command's, a replay
// would make the change for a program that no longer does, and call that a match.
import { concatBytes, decodeUtf8, NO_BYTES } from "../../model/bytes.ts";
import type { GrowingFile, TemporaryFolder } from "../../model/files.ts";
import { fileNameOf, folderOf, isWithin } from "../../model/paths.ts";
import type { WatchedTree } from "../../workspace/effects/tree-state.ts";
import { below, type Tools } from "../../workspace/tools.ts";
import { realPathOf } from "../source-feed.ts";

/** A shim's entry for a command that it starts and doesn't keep. */
const OTHER_COMMAND = "command";

/** What the program itself did between two looks at the workspace. */
export interface OwnWork {
  /** Whether it wrote this entry of a tree, or has it open for writing. */
  includes(tree: WatchedTree, path: string): boolean;
  /** A process that isn't kept and has no shim was running, so its writes are unknown. */
  readonly hadOtherCommands: boolean;
}

/** Reads what shims report: see "Reporting writes" in docs/shim-protocol.md. */
export class OwnWrites {
  readonly #tools: Tools;
  readonly #folder: string;
  readonly #log: GrowingFile;
  #unfinished = NO_BYTES;
  #hadOtherChildren = false;

  constructor(tools: Tools, folder: TemporaryFolder) {
    this.#tools = tools;
    this.#folder = folder.path;
    this.#log = tools.files.follow(folder.write("written", ""));
  }

  /** Since this was last asked. Ask after looking at the files, because a shim reports a write before it is made. */
  take(): OwnWork {
    const { disk, files } = this.#tools;
    const pieces = [this.#unfinished];
    for (let added = this.#log.read(); added.length > 0; added = this.#log.read()) pieces.push(added);
    const bytes = concatBytes(pieces);
    const end = bytes.lastIndexOf(0) + 1;
    this.#unfinished = bytes.subarray(end);
    const reported = new Set(decodeUtf8(bytes.subarray(0, end)).split("\0"));

    const checkedIn = files.kindOf(`${this.#folder}/shims`) ? files.list(`${this.#folder}/shims`) : [];
    const activity = disk.activityOf(checkedIn.map((name) => Number(name.split("-")[1])));
    const hadOtherCommands = reported.has(OTHER_COMMAND) || this.#hadOtherChildren;
    this.#hadOtherChildren = activity.hasOtherChildren;

    // Most looks find no change, and then none of this is needed.
    let own: { readonly exact: Set<string>; readonly whole: string[] } | undefined;
    const gather = (): NonNullable<typeof own> => {
      const paths = [...reported].filter((entry) => entry.startsWith("/"));
      const spellings = (path: string): string[] => [path, below(realPathOf(files, folderOf(path)), fileNameOf(path))];
      const exact = paths
        .filter((path) => !path.endsWith("/"))
        .flatMap((path) => [...spellings(path), realPathOf(files, path)]);
      const whole = paths.filter((path) => path.endsWith("/")).flatMap((path) => spellings(path.slice(0, -1)));
      return { exact: new Set([...exact, ...activity.openFiles()]), whole: [...new Set(whole)] };
    };
    return {
      hadOtherCommands,
      includes({ seenAt, root }, path): boolean {
        own ??= gather();
        const { exact, whole } = own;
        // SQLite writes these beside a database, in native code.
        const paths = [root, ...seenAt].map((top) => below(top, path).replace(/-(?:wal|journal)$/, ""));
        return paths.some((one) => exact.has(one) || whole.some((folder) => isWithin(folder, one)));
      },
    };
  }

  close(): void {
    this.#log.close();
  }
}
