import { statSync } from "node:fs";
import { fileOf, mitmproxy, ours } from "./support/contenders.ts";
import { figuresOf, mb, printTable } from "./support/measure.ts";
import { client } from "./support/upstream.ts";

const rows = [];
for (const contender of [...ours, mitmproxy]) {
  const { sent } = figuresOf(await contender.record(client("turns", 400)));
  rows.push([contender.name, mb(sent / 1e6), mb(statSync(fileOf(contender)).size / 1e6)]);
}
printTable("400 turns of two conversations", ["", "Sent", "File"], rows);
