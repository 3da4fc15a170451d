import { createHash } from "node:crypto";
import { HEADER } from "../../src/format/header.ts";
import { encodeSeal } from "../../src/format/seal.ts";
import { concatBytes, viewOf } from "../../src/model/bytes.ts";
import { read, SAMPLE, write } from "./instances.ts";

export const file = await write(SAMPLE);
export const frameEnds: number[] = [];
for (let at = HEADER.length; at < file.length; frameEnds.push(at)) at += 4 + viewOf(file).getUint32(at);

export const idOf = (bytes) => `sha256:${createHash("sha256").update(bytes).digest("hex")}`;
export const sealed = (bytes) => concatBytes([bytes, encodeSeal(bytes.length, idOf(bytes))]);
export const refusal = (bytes) =>
  read(bytes).then(
    () => ({ code: "accepted", message: "" }),
    (error) => error,
  );
