/** An `onWarning` for a job that runs one program many times, where each run would give the same warnings again. */
export function withoutRepeats(onWarning: (message: string) => void): (message: string) => void {
  const given = new Set<string>();
  return (message) => {
    if (!given.has(message)) onWarning(message);
    given.add(message);
  };
}
