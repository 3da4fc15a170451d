import { NODE } from "../support/runtimes.ts";
import { direct, fileOf, ours } from "./support/contenders.ts";
import { figuresOf, ms, printTable, program } from "./support/measure.ts";

const command = [NODE, program("mcp.mjs")];
const each = (result) => ms(figuresOf(result).each);

const rows = [];
for (const contender of ours) {
  const recorded = await contender.record(command, ["--no-values", "--tool", "* serve"]);
  rows.push([contender.name, each(recorded), each(await contender.cli(["replay", fileOf(contender)]))]);
}
const title = `A tool call to an MCP server with 2 KB back, ${each(await direct.record(command))} alone`;
printTable(title, ["", "While recording", "On replay"], rows);
