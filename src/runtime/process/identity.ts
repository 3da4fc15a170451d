import { fstatSync } from "node:fs";

/** The same for all descriptors of one pipe, file or terminal, in any process. Undefined where the system has no such number. */
export function identityOf(descriptor: number): string | undefined {
  try {
    const { dev, ino } = fstatSync(descriptor, { bigint: true });
    return ino ? `${dev}:${ino}` : undefined;
  } catch {
    // The descriptor is closed.
    return undefined;
  }
}
