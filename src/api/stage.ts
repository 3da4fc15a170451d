import type { TemporaryFolder } from "../model/files.ts";
import { isS3Address } from "../model/store-address.ts";
import { runtime } from "../runtime/runtime.ts";
import { FileBatch, SELECT_OPTIONS } from "./batch.ts";
import { resolveOptions } from "./options/option.ts";
import type { TestOptions } from "./test.ts";

export type StageOptions = Pick<TestOptions, "store" | "identity" | "since" | "until" | "withLabels" | "shard">;

/** For a job that will run with no network: copies what it will read from S3 into a new folder. Undefined if that is nothing. */
export async function stageForIsolation(
  paths: readonly string[] | undefined,
  { store, identity, since, until, withLabels, shard }: StageOptions,
): Promise<TemporaryFolder | undefined> {
  if (![...(paths ?? []), String(store)].some(isS3Address)) return undefined;
  const settings = resolveOptions(SELECT_OPTIONS, { store, identity, since, until, withLabels });
  const [{ stageCatalog, stageRuns }, { shardOf }] = await Promise.all([
    import("../store/stage.ts"),
    import("../run/test/shard.ts"),
  ]);
  const folder = runtime.files.temporaryFolder();
  const batch = await FileBatch.selected(paths, {
    ...settings,
    beforeListing: (listed) => stageCatalog(runtime, listed, folder.path, settings),
  });
  const share = shard ? shardOf(batch.files, shard, batch.stored) : batch.files;
  // A run that is named by itself is read in order to be selected, whichever shard it falls into.
  const named = batch.found.filter((path) => !batch.stored.has(path));
  await stageRuns(runtime, await batch.stores(), folder.path, new Set([...share, ...named]));
  return folder;
}
