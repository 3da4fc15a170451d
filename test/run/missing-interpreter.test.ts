import { afterAll, expect, test } from "bun:test";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { withInterpreterHere } from "../../src/run/missing-interpreter.ts";
import { runtime } from "../../src/runtime/runtime.ts";
import { cleanUp, temporaryFolder } from "../support/cleanup.ts";

afterAll(cleanUp);

test.each([
  ["/gone/.venv/bin/python app.py", "python3 python", "BIN/python app.py"],
  ["/gone/.venv/bin/python app.py", "python3", "BIN/python3 app.py"],
  ["/gone/bin/python3.12 -m app", "python3.12 python3", "BIN/python3.12 -m app"],
  ["/gone/bin/python3.13t -m app", "python3 python", "BIN/python3 -m app"],
  [".venv/bin/python app.py", "python", "BIN/python app.py"],
  ["env A=1 /gone/bin/node app.js", "node", "env A=1 BIN/node app.js"],
  ["/gone/bin/nodejs app.js", "node", "BIN/node app.js"],
  ["/gone/bin/uvicorn app:app", "uvicorn", "BIN/uvicorn app:app"],
  ["/gone/.venv/bin/my-agent", "my-agent", "BIN/my-agent"],
  ["/gone/node_modules/.bin/next start", "next", "BIN/next start"],
  ["/gone/bin/python2.7 app.py", "python3 python", undefined],
  ["/gone/bin/test", "test", undefined],
  ["./agent.py", "agent.py", undefined],
  ["/gone/bin/python app.py", "node", undefined],
  ["/bin/sh -c true", "sh", undefined],
  ["python app.py", "python3", undefined],
])("%s, with %s on the PATH", (line, names, expected) => {
  const PATH = temporaryFolder();
  for (const name of names.split(" ")) writeFileSync(join(PATH, name), "", { mode: 0o755 });
  const notes: string[] = [];
  const rerun = { command: line.split(" "), env: { PATH }, directory: temporaryFolder(), stdin: "none" } as const;
  const { command } = withInterpreterHere(runtime, rerun, (note) => notes.push(note));
  expect(command.join(" ")).toBe(expected?.replace("BIN", PATH) ?? line);
  expect(notes).toHaveLength(expected ? 1 : 0);
});
