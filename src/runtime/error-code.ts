/** The system's name for an error, such as `ENOENT`. Empty if it has none. */
export function errorCode(error: unknown): string {
  return String((error as NodeJS.ErrnoException | undefined)?.code ?? "");
}
