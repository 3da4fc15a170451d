import { direct, mockttp, ours } from "./support/contenders.ts";
import { figuresOf, interleaved, ms, printTable } from "./support/measure.ts";
import { client } from "./support/upstream.ts";

const RATES = [10, 50];

// mitmproxy is left out: it keeps a body only by holding it back to its end.
const contenders = [direct, ...ours, mockttp];
const results = [];
for (const rate of RATES) {
  const command = client("streams", 100, rate);
  results.push(await interleaved(contenders, async ({ record }) => figuresOf(await record(command))));
}
printTable(
  "Delay of each chunk from server to program, with 100 streams at once",
  ["", ...RATES.flatMap((rate) => [`${rate} chunks a second: median`, "p99"])],
  contenders.map(({ name }) => [name, ...results.flatMap((all) => [ms(all[name].median), ms(all[name].p99)])]),
);
