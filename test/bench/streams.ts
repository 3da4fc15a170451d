import { direct, mockttp, ours } from "./support/contenders.ts";
import { figuresOf, interleaved, ms, printTable } from "./support/measure.ts";
import { client } from "./support/upstream.ts";

// mitmproxy is left out: it keeps a body only by holding it back to its end.
for (const rate of [10, 50]) {
  const command = client("streams", 100, rate);
  const results = await interleaved([direct, ...ours, mockttp], async ({ record }) => figuresOf(await record(command)));
  printTable(
    `Delay from server to program, with 100 streams of ${rate} chunks a second`,
    ["", "Median", "p99", "p99 after the first 2 s"],
    Object.entries(results).map(([name, { median, p99, later }]) => [name, ms(median), ms(p99), ms(later)]),
  );
}
