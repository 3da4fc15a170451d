import { CodeInstancesError } from "../model/errors.ts";
import { fileNameOf } from "../model/paths.ts";
import { runtime } from "../runtime/runtime.ts";
import { writeWhole } from "./new-file.ts";
import { type Given, optional, resolveOptions } from "./options/option.ts";
import { optionTable, READING } from "./options/shared.ts";
import { instancePath, PATH, type Path } from "./options/types.ts";

export const PULL_OPTIONS = optionTable(
  {
    /** By default, the start of its id with `.instance`. A file that is already there is moved to a numbered name. */
    output: optional(PATH, { "-o, --output <FILE>": "Where to write it (default: ID.instance)" }),
  },
  ...READING,
);

export interface PullOptions extends Given<typeof PULL_OPTIONS> {}

export interface PulledRun {
  readonly file: string;
  /** What it is stored under. */
  readonly id: string;
  /** Where the file that had the output's name is now. */
  readonly movedAside: string | undefined;
}

/** Writes a stored run to a file: checked against its id, decrypted, and with all of its signatures. */
export async function pull(address: Path, options: PullOptions = {}): Promise<PulledRun> {
  const [settings, path] = [resolveOptions(PULL_OPTIONS, options), instancePath(address)];
  const [{ Stores }, { piecesOf }] = await Promise.all([import("../store/stores.ts"), import("../store/pieces.ts")]);
  const stores = new Stores(runtime, settings);
  const found = await stores.locate(path);
  if (!found)
    throw new CodeInstancesError("usage", `${path} names no stored run: give a store's address and the start of an id`);
  const { store, prefix } = found;
  const { hash } = await store.find(prefix);
  const file = settings.output ?? `${fileNameOf(store.nameOf(hash))}.instance`;
  const source = await store.open(prefix, stores.decrypt, settings);
  const movedAside = await writeWhole(file, piecesOf(source, source.size, settings, "downloading")).finally(() =>
    source.close(),
  );
  return { file, id: `sha256:${hash}`, movedAside };
}
