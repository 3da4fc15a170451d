import { expect, test } from "bun:test";
import { existsSync, readdirSync, readFileSync } from "node:fs";
import { dirname, join } from "node:path";
import { ROOT } from "../support/toolchains.ts";

const MANUAL = readdirSync(join(ROOT, "docs"))
  .filter((name) => name.endsWith(".md"))
  .map((name) => `docs/${name}`);

const read = (page) => readFileSync(join(ROOT, page), "utf8");
const prose = (page) => read(page).replace(/^```.*?^```/gms, "");
const links = (page) =>
  prose(page)
    .replace(/`[^`]*`/g, "")
    .match(/(?<=\]\()[^)\s]+/g) ?? [];

/** As GitHub makes them from headings. */
const anchors = (page) =>
  prose(page)
    .match(/(?<=^#+ ).*/gm)
    .map((heading) =>
      heading
        .toLowerCase()
        .replace(/[^\p{L}\p{N}_ -]/gu, "")
        .replaceAll(" ", "-"),
    );

test.each([
  "README.md",
  "examples/README.md",
  "examples/coding-agent/README.md",
  "examples/support-agent/README.md",
  ...MANUAL,
])("every link in %s leads to a file and a heading", (page) => {
  const broken = links(page).filter((link) => {
    if (/^https?:/.test(link)) return false;
    const [path, anchor] = link.split("#");
    const target = path ? join(dirname(page), path) : page;
    return !existsSync(join(ROOT, target)) || (anchor !== undefined && !anchors(target).includes(anchor));
  });
  expect(broken).toEqual([]);
});

test("the README's table lists every page of the manual", () => {
  const [, table] = read("README.md").split("## Documentation");
  expect(table.match(/docs\/[^)]+/g).sort()).toEqual(MANUAL.toSorted());
});

test("every npm script that the manual names exists", () => {
  const named = ["README.md", ...MANUAL].flatMap((page) => read(page).match(/(?<=npm run )[\w:-]+/g) ?? []);
  expect(Object.keys(JSON.parse(read("package.json")).scripts)).toEqual(expect.arrayContaining(named));
});
