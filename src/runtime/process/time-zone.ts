import { readlinkSync } from "node:fs";

export function systemTimeZone(): string {
  try {
    const name = /zoneinfo[^/]*\/(?:posix\/)?(.+)$/.exec(readlinkSync("/etc/localtime"))?.[1];
    if (name) return name;
  } catch {
    // Not a link here. Intl knows too, but takes long to start.
  }
  return new Intl.DateTimeFormat().resolvedOptions().timeZone ?? "UTC";
}
