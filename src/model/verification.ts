import type { Signature } from "./run.ts";

export type Judgement =
  { readonly trusted: true; readonly principals: string } | { readonly trusted: false; readonly reason: string };

export interface VerifiedSignature extends Signature {
  /** The key as OpenSSH writes it. Undefined if the signature wasn't checked. */
  readonly key?: { readonly text: string; readonly fingerprint: string };
  /** Undefined, too, if there is no trust file. */
  readonly judgement?: Judgement | undefined;
}

export interface Verification {
  /** `untrusted`: unchanged since it was sealed, but no key of the trust file signed it. */
  readonly status: "intact" | "untrusted" | "unfinished" | "damaged";
  readonly id?: string;
  /** Why it isn't `intact`. */
  readonly message?: string;
  readonly signatures: readonly VerifiedSignature[];
}
