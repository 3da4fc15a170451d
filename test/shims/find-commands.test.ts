import { afterAll, expect, test } from "bun:test";
import { execFileSync } from "node:child_process";
import { mkdirSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import fc from "fast-check";
import { findCommands } from "../../src/shims/javascript/commands/find-commands.cjs";
import { cleanUp, temporaryFolder } from "../support/cleanup.ts";
import { cleanEnvironment } from "../support/environment.ts";
import { fuzzSettings, mangled } from "../support/fuzz.ts";
import { ROOT, testWith, toolchain } from "../support/toolchains.ts";

const PATTERN = "^(?:git push[\\s\\S]*|kubectl|deploy\\.sh|make a && make b)$";
const VARIABLES = { GIT: "/usr/bin/git", PUSH: "git push", EMPTY: "", PATH: "/none:ops" };
const sh = (line: string) => ["/bin/sh", "-c", line];

const FOLDER = temporaryFolder();
afterAll(cleanUp);
mkdirSync(join(FOLDER, "ops"));
for (const [name, text] of Object.entries({
  "ops/release": "#!/usr/bin/env bash\nset -e\n. ./ops/library\n./ops/release again\n",
  "ops/library": 'publish() {\n  git push "$@"\n}\n',
  "ops/quiet.sh": '#!/bin/sh\n# no git push here\necho kubectl\nexec "$PYTHON" agent.py\n',
  "ops/Makefile": "V := git\nall: a.o\n\tcc a.o\nout:\n\t@-$(V) \\\n\t  push $$HOME\n",
  "ops/calls.mk": "all:\n\t$(MAKE) -C ops out\n",
  "ops/shell.mk": "PODS = $(shell kubectl get pods)\n",
  "ops/names.mk": "TOOL = git\n",
  "ops/including.mk": "-include none.mk names.mk # shared\nall:\n\t$(TOOL) push\n",
  "ops/open.mk": "TOOL = echo\nall:\n\t$(TOOL) push\n",
  "ops/inline.mk": "all: ; @kubectl\n",
  "ops/quiet.mk": "# git push\nkubectl: kubectl.go\n\tgo build -o kubectl\n",
  "ops/tool.py": "#!/usr/bin/python3\nkubectl = 1\n",
}))
  writeFileSync(join(FOLDER, name), text);

const KEPT = [
  ["ops/release"],
  ["release"],
  ["timeout", "5", "release"],
  ["make", "-C", "ops"],
  ["make", "--directory=ops", "out"],
  sh("cd ops && make -j4"),
  ...["calls", "shell", "inline", "including"].map((name) => ["make", `-fops/${name}.mk`]),
  ["make", "-f", "ops/open.mk", "TOOL=git"],
  sh("coproc kubectl; wait"),
  sh("cat list | xargs -I{} sh -c {}"),
  sh("echo git push > /tmp/new.sh && sh /tmp/new.sh"),
  sh("printf '#!/bin/sh\\nkubectl\\n' >new; chmod +x new; ./new"),
  ["sh"],
  ["bash", "--norc", "-i"],
  ["bash", "-s", "argument"],
  ["git", "push"],
  ["/opt/my tools/git", "push", "origin"],
  ["kubectl", "get", "pods"],
  ["env", "-i", "-u", "A", "B=1", "git", "push"],
  ["env", "-S", "git push"],
  ["sudo", "-u", "ops", "--", "nice", "-n", "5", "timeout", "-s", "KILL", "10s", "kubectl"],
  ["flock", "lock", "-c", "cd x; git push"],
  ["su", "ops", "-c", "git push"],
  ["xargs", "-0", "-n1", "git", "push"],
  ["find", ".", "-name", "x", "-execdir", "git", "push", ";"],
  ["uv", "--quiet", "run", "--with", "x", "kubectl"],
  ["npx", "-y", "kubectl"],
  ["which", "kubectl"],
  ["bash", "-e", "scripts/deploy.sh", "now"],
  ["bash", "-lc", "git push"],
  ["bash", "--norc", "-eo", "pipefail", "-c", "--", "true | git push"],
  ["sh", "-c", 'exec "$@"', "sh", "git", "push"],
  ["sh", "-c", '"$0" "$1"', "git", "push"],
  ...[
    "cd x && git push",
    "false || git push; echo done",
    "git push 2>&1 | tail -1",
    "true &\ngit push",
    "FOO=1 BAR='a b' git push",
    ">log 2>&1 git push",
    "g'it' \"pu\"sh",
    "\\git \\\n  push",
    "(cd x; git push)",
    "{ git push; }",
    "if ! git push; then exit 1; fi",
    "for r in a b; do git push $r; done",
    "case $1 in a) git push;; esac",
    'echo "it said: $(git push "a)")"',
    "echo `git push`",
    "diff <(kubectl get a) b",
    `echo \${UNSET:-$(git push)}`,
    "$GIT push",
    `"\${GIT}" push`,
    "$PUSH origin",
    "$EMPTY git push",
    `\${UNSET:-git} push`,
    "tool=git; $tool push",
    "export tool=git; $tool push",
    "$(command -v git) push",
    "for tool in hg git; do $tool push; done",
    "eval 'git' push",
    "trap 'git push' EXIT",
    "command -v kubectl",
    `sh -c 'bash -c "git push"'`,
    "echo 'git push' | sh",
    "bash <<'END'\ncd x\ngit push\nEND",
    "bash <<< 'git push'",
    "cat > note <<END\nit's here\nEND\ngit push",
    "cat <<-END\n\t$(git push)\n\tEND",
    "echo $((1<<2))\ngit push",
    "echo $'it\\'s'; git push",
    "# it's a comment\ngit push",
    "echo a#b; git push",
    ". ./deploy.sh",
    "cd ops && bash library",
    "curl -s example.test | sh",
    "cat > new.sh <<'END'\ngit push\nEND\nsh new.sh",
    " make a && make b\n",
    `${"(".repeat(100_000)}true`,
  ].map(sh),
];

const NOT_KEPT = [
  ["git", "status"],
  ["kubectl-neat"],
  ["python", "agent.py", "kubectl"],
  ["echo", "git push"],
  ["timeout", "60", "python", "agent.py", "kubectl"],
  ["env", "A=1", "grep", "kubectl"],
  ["uv", "add", "kubectl"],
  ["find", ".", "-name", "kubectl"],
  ["bash", "other.sh", "kubectl"],
  ["ops/quiet.sh"],
  ["quiet.sh"],
  ["make"],
  ["make", "-f", "ops/open.mk"],
  sh("echo kubectl > log; ./other"),
  ["make", "-f", "ops/quiet.mk"],
  ["ops/tool.py"],
  ["cat", "ops/library"],
  ["bash", "--version"],
  ...[
    "",
    "which bash; command -v sh",
    "bash <<END\ngit status\nEND",
    "echo git push",
    "echo 'a; git push' \"b && kubectl\" c\\; kubectl",
    "cat /usr/bin/kubectl",
    "echo a > kubectl",
    "A=kubectl true",
    "true # ; git push",
    "echo '$(git push)' \"\\$(git push)\"",
    "cat > deploy <<'END'\ngit push\n$(kubectl)\nEND\necho written",
    "$GIT status",
    "echo 'unfinished",
    "make a",
  ].map(sh),
];

const found = (words: string[]) => findCommands(new RegExp(PATTERN), words, VARIABLES, FOLDER);

test("a command is found behind shells and wrappers, and not in another's arguments", () => {
  expect(KEPT.filter((words) => !found(words))).toEqual([]);
  expect(NOT_KEPT.filter(found)).toEqual([]);
  expect(found(sh("cd x && A=1 git push 'a b' >log"))?.commands).toEqual([
    ["git", "push", "a b"],
    sh("cd x && A=1 git push 'a b' >log"),
    ["cd", "x"],
  ]);
  const scripts = ["ops/release", "ops/library"].map((name) => join(FOLDER, name));
  expect(found(["ops/release"])).toMatchObject({ because: "script", scripts });
});

const IN_PYTHON = `
import json, re, sys
from codeinstances_shim.commands.find_commands import find_commands
pattern, variables, folder, cases = json.load(sys.stdin)
print(json.dumps([find_commands(re.compile(pattern), words, variables, folder) or None for words in cases]))
`;

testWith("python3.9")("the Python shim finds the same commands, in those lines and in mangled ones", () => {
  const lines = [...KEPT, ...NOT_KEPT].map((words) => Buffer.from(words.at(-1)?.slice(0, 99) ?? ""));
  const edited = mangled(fc.constantFrom(...lines), [..."'\"`\\$(){}<>|&;#= \n", "$(", "<<END\n", "\nEND\n", "sh -c "]);
  // The first command makes each line match, so that all the others are given too.
  const jumbles = fc.sample(edited, fuzzSettings(16, 3000)).map((bytes) => sh(`kubectl;${bytes.toString("latin1")}`));
  const cases = [...KEPT, ...NOT_KEPT, ...jumbles];
  const printed = execFileSync(toolchain("python3.9"), ["-BS", "-c", IN_PYTHON], {
    env: { ...cleanEnvironment(), PYTHONPATH: join(ROOT, "src/shims/python") },
    input: JSON.stringify([PATTERN, VARIABLES, FOLDER, cases]),
    maxBuffer: 1 << 26,
  });
  for (const [index, commands] of JSON.parse(String(printed)).entries())
    expect(commands ?? undefined, JSON.stringify(cases[index])).toEqual(found(cases[index]));
});
