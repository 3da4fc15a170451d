import type { Authority } from "../model/authority.ts";
import type { PrivateCache } from "../model/files.ts";
import type { Identity } from "../model/network.ts";
import type { SavedAuthority } from "./authority.ts";

const NAME = "replay-authority-1.json";
const REUSED_MS = 24 * 60 * 60 * 1000;
const MOST_HOSTS = 256;

interface Entry {
  readonly madeAt: number;
  readonly saved: SavedAuthority;
  /** Certificates by host, oldest first. */
  readonly issued: readonly (readonly [string, string])[];
}

/**
 * Making certificates takes most of a short replay's time, so offline runs share an authority for a day. Nothing trusts
 * it but the programs that they start.
 */
export async function cachedAuthority(cache: PrivateCache): Promise<Authority> {
  const { madeAt, saved, issued: earlier } = readEntry(cache) ?? (await newEntry(cache));
  const issued = new Map(earlier);
  const pending = new Map<string, Promise<Identity>>();

  async function identityFor(host: string): Promise<Identity> {
    const known = issued.get(host);
    if (known) return { certificate: known, key: saved.serverKey };
    const identity = await (await (await import("./authority.ts")).restoreAuthority(saved)).identityFor(host);
    issued.set(host, identity.certificate);
    writeEntry(cache, { madeAt, saved, issued: [...issued].slice(-MOST_HOSTS) });
    return identity;
  }

  return {
    certificate: saved.certificate,
    identityFor(host): Promise<Identity> {
      const identity = pending.get(host) ?? identityFor(host);
      pending.set(host, identity);
      return identity;
    },
  };
}

async function newEntry(cache: PrivateCache): Promise<Entry> {
  const { createSavedAuthority } = await import("./authority.ts");
  const entry = { madeAt: Date.now(), saved: await createSavedAuthority(), issued: [] };
  writeEntry(cache, entry);
  return entry;
}

function writeEntry(cache: PrivateCache, entry: Entry): void {
  const json = JSON.stringify(entry);
  cache.write(NAME, `${checksum(json)} ${json}`);
}

function readEntry(cache: PrivateCache): Entry | undefined {
  const [, sum, json = ""] = /^(\d+) (.*)$/.exec(cache.read(NAME) ?? "") ?? [];
  if (Number(sum) !== checksum(json)) return undefined;
  const entry: Entry = JSON.parse(json);
  const age = Date.now() - entry.madeAt;
  return age >= 0 && age < REUSED_MS ? entry : undefined;
}

/** A spoilt entry would fail every handshake until it expired. */
function checksum(text: string): number {
  let sum = 1;
  for (let at = 0; at < text.length; at++) sum = Math.imul(sum ^ text.charCodeAt(at), 0x01000193);
  return sum >>> 0;
}
