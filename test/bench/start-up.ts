import { bareProxies, mitmproxy, ours } from "./support/contenders.ts";
import { interleaved, ms, printTable, ROUNDS, share } from "./support/measure.ts";
import { PORT } from "./support/upstream.ts";

const curl = ["curl", "-sSf", "--http1.1", `https://localhost:${PORT}/text/100`];
const results = await interleaved(
  [...ours, ...bareProxies, mitmproxy],
  async ({ record, replay }) => ({
    recorded: (await record(curl)).milliseconds,
    replayed: (await replay(curl)).milliseconds,
  }),
  2 * ROUNDS + 1,
);
printTable(
  "The whole process, for one curl call",
  ["", "Record", "Replay", "Of mitmproxy's replay"],
  Object.entries(results).map(([name, { recorded, replayed }]) => [
    name,
    ms(recorded),
    ms(replayed),
    name === mitmproxy.name ? "" : share(replayed, results.mitmproxy.replayed),
  ]),
);
