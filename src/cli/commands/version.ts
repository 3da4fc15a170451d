import { version } from "../../api/version.ts";
import type { Command } from "../command.ts";

export const command: Command = {
  name: "version",
  usage: "",
  summary: "Print the version",
  examples: ["version"],
  files: "",
  flags: [],

  async run(_args, { print }) {
    const { release, runtime } = version();
    await print.result([`codeinstances ${release} (${runtime})`]);
    return 0;
  },
};
