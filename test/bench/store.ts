import { rmSync } from "node:fs";
import { join } from "node:path";
import { generateIdentity, identityToRecipient } from "age-encryption";
import { DAY_MS, makeRun, noise } from "../support/made-runs.ts";
import { BUCKET, startSeaweed } from "../support/seaweed.ts";
import { folder, ours } from "./support/contenders.ts";
import { mb, printTable, seconds } from "./support/measure.ts";

const RUNS = 10_000;
const seaweed = await startSeaweed();
const [cache, identity] = [join(folder, "cache"), join(folder, "identity")];
const env = { ...seaweed.env, HOME: folder, XDG_CACHE_HOME: cache, DENO_DIR: join(folder, "deno") };
const emptyCache = () => rmSync(cache, { recursive: true, force: true });

// A page holds the runs of one hour, so runs that are an hour apart get one each, as when each is pushed by itself.
const SPREADS = { "one day's, pushed together": DAY_MS / RUNS, "each on a page of its own": 3_600_000 };
const listings = [];
for (const [index, [name, gap]] of Object.entries(SPREADS).entries()) {
  const [runs, address] = [join(folder, `stored-${index}`), `s3://${BUCKET}/many-${index}`];
  for (let made = 0; made < RUNS; made++)
    await makeRun(runs, `run${made}`, { startedAt: Date.now() - made * gap, labels: { task: `${made}` } });
  await ours[0].cli(["push", "-q", runs, address], { env });
  for (const runtime of ours) {
    emptyCache();
    const ls = async () => seconds((await runtime.cli(["ls", address], { env })).milliseconds);
    listings.push([name, runtime.name, await ls(), await ls()]);
  }
}
printTable("ls of 10,000 stored runs", ["The runs are", "", "Cold", "Again"], listings);

await Bun.write(identity, await generateIdentity());
const recipient = await identityToRecipient(await Bun.file(identity).text());
const { path, id } = await makeRun(folder, "large", { output: noise(1024) });
const transfers = [];
for (const { name, cli } of ours) {
  for (const flags of [[], ["--encrypt-to", recipient]]) {
    const address = `s3://${BUCKET}/large-${transfers.length}`;
    const up = await cli(["push", path, address, ...flags], { env });
    const down = await cli(["pull", `${address}/${id}`, "--identity", identity, "-o", join(folder, "pulled")], { env });
    const figures = [up, down].flatMap((one) => [seconds(one.milliseconds), mb(one.megabytes)]);
    transfers.push([flags.length > 0 ? `${name}, encrypted` : name, ...figures]);
    await cli(["prune", address, "--older-than", "1ms", "--yes"], { env });
    rmSync(join(folder, "pulled"));
    emptyCache();
  }
}
printTable("One run of 1 GB", ["", "push", "Its memory", "pull", "Its memory"], transfers);
