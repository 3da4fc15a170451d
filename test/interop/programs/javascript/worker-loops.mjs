// Workers share a list, and get other jobs on every run. Prints each job's values, by way of taking jobs.
const list = () => Array.from({ length: 12 }, (_, job) => job);
// Key material isn't kept, so the delays differ between a recording and its replay.
const pause = () => new Promise((go) => setTimeout(go, crypto.getRandomValues(new Uint8Array(1))[0] / 32));
const ways = {};
const tell = (way, ...values) => (ways[way] = [...(ways[way] ?? []), values.join(" ")].sort());
const fourOf = (worker) => Promise.all([1, 2, 3, 4].map(worker));

async function handle(way, job) {
  const id = crypto.randomUUID();
  await pause();
  tell(way, job, id, Math.random(), Date.now());
  await pause();
}

async function shifting(way) {
  const jobs = list();
  await Promise.all(
    [1, 2, 3, 4].map(async (worker) => {
      while (jobs.length > 0) await handle(way, jobs.shift());
      tell(way, `worker ${worker}`, crypto.randomUUID());
    }),
  );
}

async function counting() {
  const jobs = list();
  let next = 0;
  await Promise.all(
    [1, 2, 3, 4].map(async () => {
      while (true) {
        const index = next++;
        if (index >= jobs.length) return;
        await handle("counter", jobs[index]);
      }
    }),
  );
}

async function iterating() {
  const jobs = list().values();
  await Promise.all(
    [1, 2, 3, 4].map(async () => {
      for (const job of jobs) {
        await handle("iterator", job);
      }
    }),
  );
}

/** These only look like workers: each has its own list or turns. */
async function lookalikes() {
  const turns = list();
  let calls = 0;
  await fourOf(async (agent) => {
    const inbox = list();
    while (inbox.length > 0) await handle("own list", `${agent} ${inbox.shift()}`);
  });
  await fourOf(async (agent) => {
    for (const turn of turns) {
      const call = calls++;
      await handle("own turns", `${agent} ${turn} ${typeof call}`);
    }
  });
}

await shifting("shift");
await shifting("shift again");
await counting();
await iterating();
await lookalikes();
console.log(JSON.stringify(ways));
