// Records a call that this process makes, reads it from the file, and replays it with the server stopped.
import { mkdtempSync, rmSync, writeFileSync } from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { openInstance, startRecordProxy, startReplayProxy } from "codeinstances";
import { createServerAuthority } from "../demo/stand-in/authority.mjs";
import { startModelApi } from "../demo/stand-in/model-api.mjs";

const folder = mkdtempSync(join(tmpdir(), "embedding-"));
process.on("exit", () => rmSync(folder, { recursive: true }));
const [output, roots] = [join(folder, "greeting.instance"), join(folder, "stand-in.pem")];

const { certificate, identity } = await createServerAuthority(["127.0.0.1"]);
writeFileSync(roots, certificate);
const model = await startModelApi({ identity });

/** Any code that takes a `fetch` will do, such as `new OpenAI({ fetch })`. */
async function greet(fetch) {
  const response = await fetch(`${model.origin}/v1/chat/completions`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: "Bearer demo-key" },
    body: JSON.stringify({ model: "stand-in", messages: [{ role: "user", content: "Hello" }] }),
  });
  return (await response.json()).choices[0].message.content;
}

// A company proxy couldn't reach the stand-in.
const recorder = await startRecordProxy({ output, upstreamCa: [roots], env: { ...process.env, no_proxy: "*" } });
console.log("live:", await greet(recorder.fetch));
await recorder.close();
await model.stop();

const instance = await openInstance(output);
for (const { seq, request, response } of instance) {
  const { usage } = await response.body.json();
  console.log(`call ${seq}: ${request.method} ${request.url}, ${response.status}, ${usage.total_tokens} tokens`);
}
instance.close();

const replayer = await startReplayProxy(output);
console.log("replayed:", await greet(replayer.fetch));
console.log("matched:", (await replayer.close()).matched);
