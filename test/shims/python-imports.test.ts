import { afterAll, expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { cleanUp, temporaryFolder } from "../support/cleanup.ts";
import { describeWith, ROOT, toolchain } from "../support/toolchains.ts";

function importsUnder(folder: string) {
  const script = join(import.meta.dirname, "import_cycle.py");
  return JSON.parse(execFileSync(toolchain("python3"), [script, folder], { encoding: "utf8" }));
}

describeWith("python3")("the Python shim's imports", () => {
  afterAll(cleanUp);

  test("have no cycle", () => {
    const { modules, cycle } = importsUnder(join(ROOT, "src/shims/python"));
    expect(modules).toContain("codeinstances_shim.start");
    expect(cycle).toEqual([]);
  });

  test.each([
    ["at the top of a file", "import shim.first"],
    ["in a function", "def late():\n    from . import first"],
    ["for type checking only", "if TYPE_CHECKING:\n    from .first import Thing"],
  ])("are searched by a check that finds one made %s", (_where, source) => {
    const folder = temporaryFolder();
    mkdirSync(join(folder, "shim"));
    writeFileSync(join(folder, "shim/first.py"), "from .second import thing");
    writeFileSync(join(folder, "shim/second.py"), source);
    expect(new Set(importsUnder(folder).cycle)).toEqual(new Set(["shim.first", "shim.second"]));
  });
});
