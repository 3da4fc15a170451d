export interface Progress {
  /** The first three count the bytes of a file, `running` and `comparing` count calls, and the others a workspace's files. */
  readonly phase: "reading" | "uploading" | "downloading" | "running" | "comparing" | "keeping" | "restoring";
  readonly done: number;
  /** Undefined where it can't be known, as while recording. */
  readonly total: number | undefined;
}

/** How a caller follows long work, and stops it. */
export interface Watch {
  /** Aborting it ends any program that was started. The promise then rejects with the signal's reason. */
  readonly signal?: AbortSignal | undefined;
  readonly onProgress?: ((progress: Progress) => void) | undefined;
}

const BUSY_MS = 25;

/** For a long loop to await now and then. It reports progress, and lets timers, I/O and an abort have their turn. */
export function checkpoints({ signal, onProgress }: Watch): (progress: Progress) => Promise<void> {
  let due = performance.now() + BUSY_MS;
  return async (progress) => {
    onProgress?.(progress);
    if (performance.now() >= due) {
      await new Promise((resolve) => setTimeout(resolve));
      due = performance.now() + BUSY_MS;
    }
    signal?.throwIfAborted();
  };
}
