import { fingerprintOf, formatPublicKey } from "../format/signatures/public-key.ts";
import { judgeKey, type Trust } from "../format/signatures/trust.ts";
import { decodeBase64 } from "../model/bytes.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { Signature } from "../model/run.ts";
import type { Runtime } from "../model/runtime.ts";
import type { Verification, VerifiedSignature } from "../model/verification.ts";
import { withRun } from "../store/open-run.ts";
import type { Reading } from "../store/reading.ts";

/** Throws for a file that is missing or isn't an instance. */
export async function verifyFile(
  runtime: Runtime,
  path: string,
  trust: Trust | undefined,
  reading: Reading,
): Promise<Verification> {
  try {
    const { id, signatures: found = [] } = await withRun(runtime, path, (run) => run, reading);
    if (id === undefined) {
      const message = `${path} is unfinished: it has no seal, so it can't be checked`;
      return { status: "unfinished", message, signatures: [] };
    }
    const signatures = await Promise.all(found.map((signature) => judged(signature, trust)));
    if (!trust || signatures.some(({ judgement }) => judgement?.trusted)) return { status: "intact", id, signatures };
    const message = `${path} isn't signed${signatures.length > 0 ? " by a trusted key" : ""}`;
    return { status: "untrusted", id, message, signatures };
  } catch (error) {
    if (error instanceof CodeInstancesError && error.code === "damaged")
      return { status: "damaged", message: error.message, signatures: [] };
    throw error;
  }
}

async function judged(signature: Signature, trust: Trust | undefined): Promise<VerifiedSignature> {
  if (!signature.checked) return signature;
  const bytes = decodeBase64(signature.publicKey);
  const key = { text: formatPublicKey(bytes), fingerprint: await fingerprintOf(bytes) };
  return { ...signature, key, judgement: trust && judgeKey(trust, bytes) };
}
