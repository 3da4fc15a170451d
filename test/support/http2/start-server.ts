import { spawn } from "node:child_process";
import { once } from "node:events";
import { join } from "node:path";
import { testAuthority } from "../authority.ts";
import { cleanUpLater } from "../cleanup.ts";
import { NODE } from "../runtimes.ts";

/** The command that runs a script of this folder under Node. */
export function script(name: string, ...args: string[]) {
  return [NODE, join(import.meta.dirname, name), ...args];
}

/** Runs a server on Node's own HTTP/2. It is given its identity, if it is to use TLS, and prints its port. */
export async function startServer(name: string, secure: boolean) {
  const [command, ...args] = script(name, JSON.stringify(secure ? testAuthority.identity : null));
  const child = spawn(command, args, { stdio: ["ignore", "pipe", "inherit"] });
  const exited = once(child, "exit");
  async function stop() {
    child.kill("SIGKILL");
    await exited;
  }
  cleanUpLater(stop);
  const port = Number.parseInt(String(await once(child.stdout, "data")), 10);
  return { origin: `${secure ? "https" : "http"}://localhost:${port}`, stop };
}
