import { afterAll, expect, test } from "bun:test";
import { readdirSync, readFileSync } from "node:fs";
import { join } from "node:path";
import { commandHelp } from "../../src/cli/help.ts";
import { parseArguments } from "../../src/cli/parse.ts";
import { cleanUp } from "../support/cleanup.ts";
import { Running } from "../support/running.ts";
import { BUNDLE, NODE } from "../support/runtimes.ts";
import { ROOT } from "../support/toolchains.ts";
import { succeeded } from "../support/workspace.ts";

afterAll(cleanUp);

const read = (page) => readFileSync(join(ROOT, page), "utf8");
const PAGES = ["README.md", ...readdirSync(join(ROOT, "docs")).map((name) => `docs/${name}`)].filter((page) =>
  page.endsWith(".md"),
);
const [INTRODUCTION, ...SECTIONS] = (read("docs/cli.md") + read("docs/batches.md")).split(/^## /m);

const overview = succeeded(await new Running([NODE, BUNDLE, "--help"]).finished).stdout;
const NAMES = overview.match(/(?<=^ {2})[a-z]+/gm);
const load = async (name) => (await import(`../../src/cli/commands/${name}.ts`)).command;

/** The arguments of each line that starts with `codeinstances NAME`, up to a pipe, a redirection or a comment. */
const uses = (name, text) =>
  (text.match(new RegExp(`(?<=^[ $]*codeinstances ${name})(?: .*)?$`, "gm")) ?? []).map(
    (line) => line.replace(/ (?:[|#]|>+) .*/, "").match(/'[^']*'|"[^"]*"|\S+/g) ?? [],
  );

test.each(NAMES)("the manual's section on %s names each flag in its help", async (name) => {
  const flags = commandHelp(await load(name)).flatMap((line) => /^ +(?:(-\w), )?(--[\w-]+)/.exec(line)?.slice(1) ?? []);
  const section = SECTIONS.find((text) => text.startsWith(`${name}\n`));
  expect(section).toBeString();
  // The introduction has the flags that every command takes.
  const choosing = ["ls", "grep", "group"].includes(name) && SECTIONS.find((text) => text.startsWith("Choosing runs"));
  const named = `${INTRODUCTION.match(/^Every command .*/gm)} ${choosing} ${section}`.match(/(?<=[`[ ])--?\w[\w-]*/g);
  expect(flags).toContain("--help");
  expect(flags.filter((flag) => flag && !named.includes(flag))).toEqual([]);
});

test.each(NAMES)("the help of %s has an example, and it accepts those and the manual's", async (name) => {
  const command = await load(name);
  const examples = uses(name, commandHelp(command).join("\n").split("\nExamples:")[1]);
  expect(examples).not.toBeEmpty();
  for (const words of [...examples, ...PAGES.flatMap((page) => uses(name, read(page)))]) {
    expect(() => parseArguments(command, words), words.join(" ")).not.toThrow();
  }
});
