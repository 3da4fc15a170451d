import type { Authority } from "../model/authority.ts";

let untrusted: Promise<Authority> | undefined;

/** Loads the certificate library, which is slow, only now that it is needed. */
export async function newAuthority(): Promise<Authority> {
  return (await import("./authority.ts")).createAuthority();
}

/** An authority that no program is told to trust. Its certificates replay a server that failed verification. */
export function untrustedAuthority(): Promise<Authority> {
  untrusted ??= newAuthority();
  return untrusted;
}
