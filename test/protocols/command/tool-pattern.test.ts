import { expect, test } from "bun:test";
import { fitsAny, namePattern } from "../../../src/protocols/command/tool-pattern.ts";

test.each([
  ["git", "git status", true],
  ["git", "/usr/bin/git", true],
  ["git", "gitk", false],
  ["git", "echo git", false],
  ["git push", "git push origin", false],
  ["git push *", "git push", true],
  ["git  push *", "/bin/git push -m two\nlines", true],
  ["git push *", "git pushy", false],
  ["*pytest*", "python -m pytest -x", true],
  ["python3.1?", "python3.13", true],
  ["python3.1?", "python3x13", false],
  ["python[23]", "python3", true],
  ["python[!23]", "python3", false],
  ["g++", "g++ a.cc", true],
  ["[ *", "[ -e a ]", true],
  ["a|b", "a", false],
  ["./scripts/*.sh", "./scripts/deploy.sh now", true],
  ["x[9-0]", "x5", false],
])("%s against %j is %p", (glob, line, fits) => {
  expect(fitsAny(glob, [line.split(" ")])).toBe(fits);
});

test("the names of a pattern are its first words", () => {
  const names = new RegExp(namePattern(["git push *", "kube*"]));
  expect(["git", "kubectl", "push", "git\n"].map((name) => names.test(name))).toEqual([true, true, false, false]);
});
