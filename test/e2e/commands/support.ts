import { chmodSync, existsSync, mkdirSync, rmSync } from "node:fs";
import { NODE } from "../../support/runtimes.ts";
import { succeeded, Workspace } from "../../support/workspace.ts";

/** It prints something else every time, and leaves a line in `ran`. */
const TOOL = 'echo "$*" >> "$(dirname "$0")/../ran"; echo "$* $(cat) $(date +%s%N)"';

const HELPERS = `
import { spawn, spawnSync } from "node:child_process";
import { once } from "node:events";
const say = (value) => console.log(JSON.stringify(value));
function run(words, options = {}) {
  const { status, stdout, stderr, error } = spawnSync(words[0], words.slice(1), { encoding: "utf8", ...options });
  return error?.code === "ENOENT" ? error.code : status === 0 ? stdout.trim() : \`\${status} \${stderr.trim()}\`;
}
`;

/** A workspace whose PATH has the command `tool`, which is recorded with `--tool`. */
export class ToolWorkspace extends Workspace {
  readonly env = { PATH: `${this.path("bin")}:${process.env.PATH}` };

  constructor(runtime, script = TOOL) {
    super(runtime);
    mkdirSync(this.path("bin"));
    this.install(script);
  }

  install(script = TOOL) {
    chmodSync(this.write("bin/tool", `#!/bin/sh\n${script}\n`), 0o755);
  }

  uninstall() {
    rmSync(this.path("bin/tool"));
  }

  /** The arguments of each real run of the tool. */
  get ran() {
    return existsSync(this.path("ran")) ? this.read("ran").toString().trimEnd().split("\n") : [];
  }

  /** Writes `agent.mjs`, which can use `run`, `say`, `spawn` and `once`. */
  agent(source: string) {
    return [NODE, this.write("agent.mjs", HELPERS + source)];
  }

  override start(args, options = {}) {
    return super.start(args, { ...options, env: { ...this.env, ...options.env } });
  }

  async keep(source: string, { flags = [], ...options } = {}) {
    return succeeded(await this.record(this.agent(source), { ...options, flags: ["--tool", "tool", ...flags] }));
  }
}
