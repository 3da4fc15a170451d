import { expect, test } from "bun:test";
import { toolHint } from "../../src/modes/tool-hint.ts";

const STDOUT = { kind: "stdout", recorded: "3 tests took 12 ms", actual: "3 tests took 15 ms" };
const PROGRAM = () => ['ask("Answer in a warm tone: " + log, model="large-2")', 'print(f"3 tests took {took} ms", 15)'];
const flagsFor = (...ran) => toolHint(STDOUT, ran, PROGRAM)?.replace(/.*record with /, "");

test("the hint names each program once, also from inside a shell's line", () => {
  expect(flagsFor(["/usr/bin/git", "log"], ["git", "diff"])).toBe("--tool git");
  expect(flagsFor(["bash", "-lc", "cd app && CI=1 timeout 5 npm test 2>&1 | grep 'a; b' > out"])).toBe(
    "--tool npm --tool grep",
  );
  expect(flagsFor(["sh", "build.sh"])).toBe("--tool sh");
});

test("there is no hint if all the new text is in the program itself", () => {
  const excerptOf = ([before, removed, added, after]) =>
    Object.entries({ same: before, removed, added })
      .map(([kind, text]) => ({ kind, text }))
      .concat({ kind: "same", text: after });
  const isHinted = (...places) =>
    !!toolHint({ kind: "unknown-request", changes: [{ excerpts: places.map(excerptOf) }] }, [["git"]], PROGRAM);
  const [tone, commit] = [
    ["Answer in a ", "dry", "warm", " tone: commit"],
    ["commit ", "12ab", "34cd", ""],
  ];
  expect(
    [tone, ["in a ", "very ", "", "warm tone"], ["", '"small"', '"large-2"', ""]].map((one) => isHinted(one)),
  ).toEqual([false, false, false]);
  expect([isHinted(commit), isHinted(tone, commit)]).toEqual([true, true]);
});

test("there is no hint without commands, or for a divergence that no output explains", () => {
  expect([flagsFor(), toolHint(undefined, [["git"]]), toolHint({ kind: "never-made" }, [["git"]])]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});
