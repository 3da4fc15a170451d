// What redaction adds to recording, with five secret variables. See docs/security.md.
import { randomBytes } from "node:crypto";
import { logged, redactorOf } from "./logged.ts";

const variables = Object.fromEntries(
  [1, 2, 3, 4, 5].map((n) => [`KEY_${n}`, `sk-${randomBytes(36).toString("base64url")}`]),
);
const headers = [
  ["Authorization", `Bearer ${variables.KEY_1}`],
  ["Content-Type", "application/json"],
  ...Array.from({ length: 8 }, (_, n) => [`X-Header-${n}`, "some ordinary value"]),
];
const prompt = (size: number) =>
  Buffer.alloc(size, '{"role":"user","content":"Where is my order? It was due last week."},');

function milliseconds(rounds: number, request: Buffer[], response: Buffer[]) {
  const log = logged(redactorOf(variables));
  const started = performance.now();
  for (let round = 0; round < rounds; round++) {
    log.open(headers);
    for (const [side, pieces] of Object.entries({ request, response })) {
      for (const bytes of pieces) log.add({ kind: "data", call: 1, side, bytes });
      log.end(side);
    }
    log.events.length = 0;
  }
  return ((performance.now() - started) / rounds).toFixed(2);
}

console.log(`1 KB out, 2 KB back: ${milliseconds(5000, [prompt(1024)], [prompt(2048)])} ms`);
console.log(`50 MB of prompt: ${milliseconds(2, Array(50).fill(prompt(2 ** 20)), [])} ms`);
console.log(`50 MB of binary: ${milliseconds(2, Array(50).fill(randomBytes(2 ** 20)), [])} ms`);
