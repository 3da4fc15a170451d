/** Makes something on first use, so that several tests can share one recording and each can still run alone. */
export function lazily<T>(make: () => Promise<T>) {
  let made: Promise<T> | undefined;
  return () => {
    made ??= make();
    return made;
  };
}
