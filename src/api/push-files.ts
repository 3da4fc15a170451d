import pMap, { pMapSkip } from "p-map";
import { listRun } from "../inspect/listing.ts";
import { CodeInstancesError, type FileError } from "../model/errors.ts";
import type { PushedRun } from "../model/stored-runs.ts";
import { runtime } from "../runtime/runtime.ts";
import type { Recipients } from "../store/encryption.ts";
import { withSource } from "../store/open-run.ts";
import { Pusher, type PushSettings } from "../store/pusher.ts";
import type { Reading } from "../store/reading.ts";
import type { Store } from "../store/store.ts";

const FILES_AT_ONCE = 8;
/** So many runs are listed together, which is also the most that a push which is cut short leaves unlisted. */
export const FILES_A_ROUND = 1000;

interface Settings extends PushSettings {
  readonly reading?: Reading;
  onError(failure: FileError): void;
  /** A file has been dealt with, one way or the other. */
  onDone?(): void;
  onPushed(run: PushedRun): void;
}

export async function recipientsIn(keys: readonly string[]): Promise<Recipients | undefined> {
  return keys.length > 0 ? (await import("../store/encryption.ts")).recipientsOf(keys) : undefined;
}

/** A file that can't be read goes to `onError`. A failure of the store is thrown. */
export async function pushFiles(store: Store, files: readonly string[], settings: Settings): Promise<void> {
  const pusher = new Pusher(store, settings);
  async function pushOne(file: string): Promise<PushedRun | typeof pMapSkip> {
    try {
      return await withSource(
        runtime,
        file,
        async (source) => pusher.add(file, source, await listRun(source, runtime.codecs, file)),
        settings.reading,
      );
    } catch (error) {
      if (!(error instanceof CodeInstancesError) || error.code === "store") throw error;
      settings.onError({ file, error });
      return pMapSkip;
    } finally {
      settings.onDone?.();
    }
  }
  for (let at = 0; at < files.length; at += FILES_A_ROUND) {
    const round = pMap(files.slice(at, at + FILES_A_ROUND), pushOne, { concurrency: FILES_AT_ONCE });
    const runs = await round.catch(async (error: unknown) => {
      if (settings.signal?.aborted) await pusher.settle();
      throw error;
    });
    await pusher.flush();
    for (const run of runs) settings.onPushed(run);
  }
}
