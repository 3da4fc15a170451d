import { afterAll, expect, test } from "bun:test";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { findWindowsCommand, isBatchFile } from "../../src/runtime/process/windows-command.ts";
import { cleanUp, temporaryFolder } from "../support/cleanup.ts";

afterAll(cleanUp);

test("a command is looked up by Windows' rules", () => {
  const folder = temporaryFolder();
  for (const name of ["first", "second"]) mkdirSync(join(folder, name));
  for (const name of ["first/npx", "first/npx.cmd", "second/npx.exe", "second/tool.bat", "second/tool.exe"]) {
    writeFileSync(join(folder, name), "");
  }
  const env = { Path: `"${folder}/first";;${folder}/second` };
  const find = (name, extra = {}) => findWindowsCommand(name, folder, { ...env, ...extra })?.slice(folder.length + 1);

  expect(find("npx")).toBe("first/npx.cmd");
  expect(find("npx.exe")).toBe("second/npx.exe");
  expect(find("tool")).toBe("second/tool.exe");
  expect(find("tool", { PATHEXT: ".BAT;.EXE" })).toBe("second/tool.bat");
  expect(find("second/npx")).toBe("second/npx.exe");
  expect(find("absent")).toBeUndefined();
  expect(["npx.CMD", "tool.bat", "cmd.exe"].map(isBatchFile)).toEqual([true, true, false]);
});
