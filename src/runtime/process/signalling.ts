import { spawnSync } from "node:child_process";
import type { Program } from "../../model/processes.ts";
import { processTable } from "./process-table.ts";

/** The program shares our process group, so its tree has to be found process by process. */
export function signalling(pid: number, exited: Promise<unknown>): Pick<Program, "signal" | "signalTree"> {
  let running = true;
  exited.then(() => {
    running = false;
  });
  /** Start times by id. A process that has lost its parent can only be found here. */
  const found = new Map<number, string>();
  return {
    signal(name: string): void {
      if (running) send(pid, name);
    },
    signalTree(name: string): void {
      if (process.platform === "win32") {
        if (running) spawnSync("taskkill", ["/pid", String(pid), "/t", "/f"], { stdio: "ignore" });
        return;
      }
      const table = processTable();
      const tree = new Set(table.filter((it) => (running && it.pid === pid) || found.get(it.pid) === it.started));
      for (const member of tree) {
        found.set(member.pid, member.started);
        for (const it of table) if (it.parent === member.pid) tree.add(it);
      }
      if (running) send(pid, name);
      for (const member of tree) if (member.pid !== pid) send(member.pid, name);
    },
  };
}

/** Not `child.kill()`, after which Deno reports death by the signal even if the child caught it. */
function send(pid: number, name: string): void {
  try {
    process.kill(pid, name);
  } catch {
    // It has just ended, or has become another user's.
  }
}
