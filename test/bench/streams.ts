import { direct, mockttp, ours } from "./support/contenders.ts";
import { figuresOf, interleaved, ms, printTable } from "./support/measure.ts";
import { client } from "./support/upstream.ts";

// mitmproxy is left out: it keeps a body only by holding it back to its end.
const command = client("streams", 100, 500);
const results = await interleaved([direct, ...ours, mockttp], async ({ record }) => figuresOf(await record(command)));
printTable(
  "Delay of each chunk, with 100 streams of 50 chunks a second",
  ["", "Median", "p99", "Added at p99"],
  Object.entries(results).map(([name, { median, p99 }]) => [
    name,
    ms(median),
    ms(p99),
    name === direct.name ? "" : ms(p99 - results[direct.name].p99),
  ]),
);
