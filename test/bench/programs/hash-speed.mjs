import { randomBytes } from "node:crypto";
import { createSHA256 } from "hash-wasm";

const [hasher, megabyte] = [await createSHA256(), randomBytes(1e6)];
const started = performance.now();
for (let count = 0; count < 500; count++) hasher.update(megabyte);
console.log(500_000 / (performance.now() - started));
