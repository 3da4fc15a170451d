export interface Deferred<T> {
  readonly promise: Promise<T>;
  resolve(value: T): void;
}

/** `Promise.withResolvers`, which Node 20 lacks. */
export function deferred<T = void>(): Deferred<T> {
  let resolve: (value: T) => void = () => {};
  const promise = new Promise<T>((settle) => {
    resolve = settle;
  });
  return { promise, resolve };
}

/** Timers hold their delay in 32 bits, and fire at once past that. */
const LONGEST_TIMER_MS = 2 ** 31 - 1;

/** Whether the promise settled in time. Leaves no timer behind. */
export async function within(milliseconds: number, promise: Promise<unknown>): Promise<boolean> {
  const expiry = deferred<boolean>();
  const timer = setTimeout(expiry.resolve, Math.min(Math.max(milliseconds, 0), LONGEST_TIMER_MS), false);
  try {
    return await Promise.race([promise.then(() => true), expiry.promise]);
  } finally {
    clearTimeout(timer);
  }
}
