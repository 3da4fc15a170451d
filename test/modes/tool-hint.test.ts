import { expect, test } from "bun:test";
import { toolHint } from "../../src/modes/tool-hint.ts";

const STDOUT = { kind: "stdout" };
const flagsFor = (...ran) => toolHint(STDOUT, ran)?.replace(/.*record with /, "");

test("the hint names each program once, also from inside a shell's line", () => {
  expect(flagsFor(["/usr/bin/git", "log"], ["git", "diff"])).toBe("--tool git");
  expect(flagsFor(["bash", "-lc", "cd app && CI=1 timeout 5 npm test 2>&1 | grep 'a; b' > out"])).toBe(
    "--tool npm --tool grep",
  );
  expect(flagsFor(["sh", "build.sh"])).toBe("--tool sh");
});

test("there is no hint without commands, or for a divergence that no output explains", () => {
  expect([flagsFor(), toolHint(undefined, [["git"]]), toolHint({ kind: "never-made" }, [["git"]])]).toEqual([
    undefined,
    undefined,
    undefined,
  ]);
});
