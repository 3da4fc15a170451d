// Usage: jobs.mjs LIBRARY COUNT. Takes jobs from the API, and works on them at once.
import { work } from "./clients.mjs";
import { ask, fail } from "./routes.mjs";

const { run } = await import(process.argv[2]);
const running = [];
for (let left = Number(process.argv[3]); left > 0; left--) {
  const tag = await ask("/next-job");
  const job = async () => console.log(JSON.stringify(await (tag.endsWith("2") ? fail(tag) : work(tag))));
  running.push(run(tag, job).catch(() => {}));
}
await Promise.all(running);
process.exit();
