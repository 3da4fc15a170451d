import { expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import * as library from "../../mod.ts";
import { describeRuntimes, RUNTIMES } from "../support/runtimes.ts";
import { ROOT } from "../support/toolchains.ts";

test("the manual names every function that the library exports", () => {
  const manual = readFileSync(join(ROOT, "docs/library.md"), "utf8");
  expect(Object.keys(library).filter((name) => !new RegExp(`\`${name}[(\`]`).test(manual))).toEqual([]);
});

// The compiler drops the comments of options that are spread in from another file.
describeRuntimes(
  "the published types",
  () => {
    test("describe every option", () => {
      const folder = join(ROOT, "dist/types/src/api");
      const text = readdirSync(folder, { recursive: true })
        .filter((name) => name.endsWith(".d.ts"))
        .map((name) => readFileSync(join(folder, name), "utf8"))
        .join("");
      const options = [...text.matchAll(/(\*\/)?\n +(\w+): \S*\bOption</g)];
      expect(options.map(([, , name]) => name)).toContain("ignoreHosts");
      expect(options.filter(([, comment]) => !comment).map(([, , name]) => name)).toEqual([]);
    });
  },
  RUNTIMES.slice(0, 1),
);
