import { cpSync, existsSync, mkdirSync, rmSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { NODE, type Runtime } from "../support/runtimes.ts";
import { ROOT, toolchain } from "../support/toolchains.ts";
import { type RunOptions, succeeded, Workspace } from "../support/workspace.ts";
import { withoutNetwork } from "../support/wrappers.ts";

const PROGRAMS = join(import.meta.dirname, "programs/mcp");
const SERVERS = ["server.mjs", "server.py", "bare-server.mjs"];

export const SDKS = {
  TypeScript: (name: string) => [NODE, `${name}.mjs`],
  Python: (name: string) => [toolchain("python"), `${name}.py`],
};

/** A folder with the MCP clients and servers in it, an empty home and no network. */
export class McpWorkspace extends Workspace {
  constructor(runtime: Runtime) {
    super(runtime);
    mkdirSync(this.path("home"));
    symlinkSync(join(ROOT, "node_modules"), this.path("node_modules"));
    this.install();
  }

  install() {
    cpSync(PROGRAMS, this.folder, { recursive: true });
  }

  override start(args, options = {}) {
    return super.start(args, { wrap: withoutNetwork, ...options, env: { HOME: this.path("home"), ...options.env } });
  }

  /** Records with the servers kept, and then deletes them. */
  async keep(command: readonly string[], { flags = [], ...options }: RunOptions = {}) {
    this.install();
    const recorded = await this.record(command, { ...options, flags: ["--tool", "*server.*", ...flags] });
    for (const name of [...SERVERS, "served.log"]) rmSync(this.path(name), { force: true });
    return succeeded(recorded);
  }

  /** The tools that a real server has run since then. */
  get served() {
    return existsSync(this.path("served.log")) ? this.read("served.log").toString().trim().split("\n") : [];
  }
}
