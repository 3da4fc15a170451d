import { bareProxies, direct, ours, streamingMitmproxy } from "./support/contenders.ts";
import { figuresOf, interleaved, ms, printTable } from "./support/measure.ts";
import { client } from "./support/upstream.ts";

const contenders = [direct, ...ours, ...bareProxies, streamingMitmproxy];
for (const rate of [10, 50]) {
  const command = client("streams", 100, rate);
  const results = await interleaved(contenders, async ({ record }) => figuresOf(await record(command)));
  printTable(
    `Delay from server to program, with 100 streams of ${rate} chunks a second`,
    ["", "Median", "p99", "p99 after the first 2 s"],
    Object.entries(results).map(([name, { median, p99, later }]) => [name, ms(median), ms(p99), ms(later)]),
  );
}
