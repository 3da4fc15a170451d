/** An `onWarning` that gives each warning once, though every connection or every run of a program may bring it again. */
export function withoutRepeats(onWarning: (message: string) => void, most = Infinity): (message: string) => void {
  const given = new Set<string>();
  return (message) => {
    if (given.has(message) || given.size >= most) return;
    given.add(message);
    onWarning(message);
  };
}
