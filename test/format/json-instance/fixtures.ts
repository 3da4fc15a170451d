import { createHash, generateKeyPairSync, sign } from "node:crypto";

export function idOfText(canonical: string) {
  return `sha256:${createHash("sha256").update(canonical).digest("hex")}`;
}

/** Right only for ASCII member names and plain numbers. */
function idOf(instance) {
  const sorted = (_, value) =>
    value?.constructor === Object
      ? Object.fromEntries(Object.entries(value).sort(([a], [b]) => (a < b ? -1 : 1)))
      : value;
  return idOfText(JSON.stringify(instance, sorted));
}

export function jsonInstance(members = {}) {
  return {
    format: "codeinstances/0",
    created: "2026-03-04T05:06:07.123456789+01:00",
    tool: "codeinstances 0.1.0",
    command: { argv: ["true"] },
    result: { exit_code: 0, duration_ms: 50 },
    calls: [],
    values: [],
    ...members,
  };
}

export function signatureOn(instance, signer = "Release bot") {
  const { publicKey, privateKey } = generateKeyPairSync("ed25519");
  const key = publicKey.export({ type: "spki", format: "der" }).subarray(-32).toString("base64");
  const [content, at] = [idOf(instance), "2026-03-05T00:00:00Z"];
  const text = `codeinstances/0 signature\ncontent ${content}\nkey ${key}\nsigned_at ${at}\nsigner ${signer}\n`;
  const signature = sign(null, Buffer.from(text), privateKey).toString("base64");
  return { alg: "ed25519", public_key: key, content, signer, signed_at: at, signature };
}

export function saved(instance) {
  return JSON.stringify({ ...instance, id: idOf(instance) }, null, 2);
}
