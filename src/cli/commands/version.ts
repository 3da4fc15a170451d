import { VERSION } from "../../model/version.ts";
import type { Command } from "../command.ts";

export const command: Command = {
  name: "version",
  usage: "",
  summary: "Print the version",
  examples: ["version"],
  files: [0, 0],
  flags: [],

  async run(_args, { runtime, print }) {
    await print.result([`codeinstances ${VERSION} (${runtime.name})`]);
    return 0;
  },
};
