import { NODE } from "../support/runtimes.ts";
import { toolchain } from "../support/toolchains.ts";
import { ours } from "./support/contenders.ts";
import { figuresOf, ms, printTable, program } from "./support/measure.ts";

const EMPTY_PROGRAMS = { Python: [toolchain("python"), "-c", "pass"], Node: [NODE, "-e", "0"] };
const rows = [];
for (const [name, command] of Object.entries(EMPTY_PROGRAMS)) {
  const { bare, wired } = figuresOf(
    await ours[0].record([toolchain("python"), "-S", program("starts.py"), ...command]),
  );
  rows.push([name, ms(bare), ms(wired - bare)]);
}
printTable("The start of an empty program", ["", "Alone", "Added by the shims"], rows);
