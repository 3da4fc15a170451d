import { expect } from "bun:test";
import { existsSync, readdirSync } from "node:fs";
import net from "node:net";
import { setTimeout as sleep } from "node:timers/promises";
import { openInstance } from "../../mod.ts";
import { closedPort } from "./upstream.ts";
import type { RunOptions, Workspace } from "./workspace.ts";

export async function until<T>(find: () => T | Promise<T>, what = String(find)) {
  for (const started = Date.now(); Date.now() - started < 50_000; await sleep(25)) {
    const found = await find();
    if (found) return found;
  }
  throw new Error(`never came to pass: ${what}`);
}

function isListening(port: number) {
  return new Promise((resolve) => {
    const socket = net.connect(port, "127.0.0.1", () => resolve(socket.destroy())).on("error", () => resolve(false));
  });
}

/** The runs in a folder, as plain data. */
export async function runsIn(workspace: Workspace, folder = "runs") {
  const names = existsSync(workspace.path(folder)) ? readdirSync(workspace.path(folder)).sort() : [];
  return Promise.all(
    // A hidden draft, from which the recorder makes each file, is no run.
    names
      .filter((name) => !name.startsWith("."))
      .map(async (name) => {
        const file = `${folder}/${name}`;
        const instance = await openInstance(workspace.path(file));
        const calls = await Promise.all(
          instance.calls.map(async ({ seq, role, request, response, error }) => ({
            seq,
            role,
            line: `${request.method} ${request.url.replace(/^https?:\/\/[^/]*/, "")}`,
            sent: await request.body.text(),
            answer: await response?.body.text(),
            error,
          })),
        );
        const [stdout, stderr] = [await instance.stdout.text(), await instance.stderr.text()];
        instance.close();
        const [served, own] = [calls.find(({ role }) => role === "served"), calls.filter(({ role }) => !role)];
        const { id, scope, ending } = instance;
        return { file, id, name: scope.name, outcome: ending?.outcome, calls, served, own, stdout, stderr };
      }),
  );
}

/** Starts `record --split` on a server, and waits until that listens. */
export async function startSplit(workspace: Workspace, command: (port: number) => string[], options: RunOptions = {}) {
  const port = await closedPort();
  const flags = ["--split", ...(options.flags ?? [])];
  const running = workspace.startRecording(command(port), { patience: 110_000, ...options, file: "runs", flags });
  let ended: { stderr: string } | undefined;
  void running.finished.then((finished) => {
    ended = finished;
  });
  await until(async () => ended || (await isListening(port)));
  expect(ended?.stderr).toBeUndefined();
  const origin = `http://127.0.0.1:${port}`;
  return {
    port,
    origin,
    running,
    fetch: (path: string, init?: RequestInit) => fetch(origin + path, init),
    post: (path: string, body: unknown, headers = {}) =>
      fetch(origin + path, {
        method: "POST",
        body: JSON.stringify(body),
        headers: { "content-type": "application/json", ...headers },
      }),
    async stop() {
      running.kill("SIGTERM");
      return { ...(await running.finished), runs: await runsIn(workspace) };
    },
  };
}
