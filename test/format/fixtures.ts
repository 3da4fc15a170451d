import { createHash } from "node:crypto";
import { cpSync, readFileSync, symlinkSync } from "node:fs";
import { join } from "node:path";
import { unpack } from "msgpackr";
import { openInstance } from "../../mod.ts";
import type { Runtime } from "../support/runtimes.ts";
import { ROOT } from "../support/toolchains.ts";
import { Workspace } from "../support/workspace.ts";

/** As they are written, without our reader. */
export function* framesIn(path: string) {
  const file = readFileSync(path);
  for (let at = 16; at + 4 <= file.length; at += 4 + file.readUInt32BE(at)) {
    const end = at + 4 + file.readUInt32BE(at);
    if (end <= file.length) yield unpack(file.subarray(at + 4, end));
  }
}

/** The start of its id, its number of calls, and a hash of all its URLs, bodies, messages and output. */
export async function contentsOf(path: string) {
  using instance = await openInstance(path);
  const hash = createHash("sha256");
  for (const { request, response, messages } of instance) {
    hash.update(`${request.method} ${request.url} ${response?.status}`);
    for (const content of [request.body, response?.body, ...messages.map(({ data }) => data)]) {
      hash.update((await content?.bytes()) ?? "");
    }
  }
  for (const stream of ["stdin", "stdout", "stderr"]) hash.update(await instance[stream].bytes());
  return [instance.id?.slice(7, 23), instance.calls.length, hash.digest("hex").slice(0, 16)];
}

/** A workspace with a copy of the folder's instances and programs. */
export function copyOf(folder: string, runtime: Runtime) {
  const workspace = new Workspace(runtime);
  cpSync(folder, workspace.folder, { recursive: true });
  symlinkSync(join(ROOT, "node_modules"), workspace.path("node_modules"));
  return workspace;
}
