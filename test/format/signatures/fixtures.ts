import { spawnSync } from "node:child_process";
import { createPrivateKey, createPublicKey } from "node:crypto";
import { encodeSignatureFrame } from "../../../src/format/signatures/signature-frame.ts";
import { createSshsig } from "../../../src/format/signatures/sshsig.ts";
import { cleanEnvironment } from "../../support/environment.ts";

function seededKey(number: number) {
  const seed = new Uint8Array(32).fill(number);
  const key = Buffer.concat([Buffer.from("302e020100300506032b657004220420", "hex"), seed]);
  const spki = createPublicKey(createPrivateKey({ key, format: "der", type: "pkcs8" }));
  return { seed, publicKey: new Uint8Array(spki.export({ format: "der", type: "spki" }).subarray(-32)) };
}

export const [ALICE, MALLORY] = [seededKey(1), seededKey(2)];

export async function frameBy(key, unsigned: Uint8Array) {
  return encodeSignatureFrame(await createSshsig(key, unsigned.subarray(-107)));
}

export function joined(...pieces: Uint8Array[]) {
  return new Uint8Array(Buffer.concat(pieces));
}

export function sshKeygen(cwd: string, args: string[], { input = undefined, env = {} } = {}) {
  return spawnSync("ssh-keygen", args, { cwd, input, env: cleanEnvironment(env), encoding: "utf8" });
}
