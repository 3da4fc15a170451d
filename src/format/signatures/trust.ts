import { equalBytes } from "../../model/bytes.ts";
import type { Judgement } from "../../model/verification.ts";
import type { AllowedSigner } from "./allowed-signers.ts";
import { matchesPatternList } from "./pattern-list.ts";
import { formatTime } from "./ssh-time.ts";
import { NAMESPACE } from "./sshsig.ts";

export interface Trust {
  readonly signers: readonly AllowedSigner[];
  /** When the key must be valid, in seconds since the Unix epoch. Never a time that the signer claims. */
  readonly time: number;
  /** Only lines for this name count. */
  readonly identity?: string | undefined;
}

export function judgeKey(trust: Trust, publicKey: Uint8Array): Judgement {
  const reasons: string[] = [];
  for (const signer of trust.signers) {
    if (!equalBytes(signer.publicKey, publicKey)) continue;
    const objection = objectionTo(signer, trust);
    if (!objection) return { trusted: true, principals: signer.principals };
    reasons.push(`line ${signer.line} of the trust file ${objection}`);
  }
  return { trusted: false, reason: reasons.join("; ") || "the trust file doesn't list it" };
}

function objectionTo(signer: AllowedSigner, { time, identity }: Trust): string | undefined {
  const { principals, certAuthority, namespaces = "*", validAfter = time, validBefore = time } = signer;
  if (certAuthority) return "lists it only as a certificate authority";
  const names = identity === undefined ? principals.split(",").filter((name) => /^[^!]/.test(name)) : [identity];
  if (!names.some((name) => matchesPatternList(principals, name)))
    return identity === undefined ? "allows it for no name" : `is for ${principals}, not ${identity}`;
  if (!matchesPatternList(namespaces, NAMESPACE)) return `doesn't allow it the namespace ${NAMESPACE}`;
  if (time < validAfter) return `allows it only from ${formatTime(validAfter)}`;
  if (time > validBefore) return `allows it only until ${formatTime(validBefore)}`;
  return undefined;
}
