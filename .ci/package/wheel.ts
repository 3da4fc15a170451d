// Writes a wheel, as "Binary distribution format" in the Python Packaging User Guide describes it.
import { createHash } from "node:crypto";
import { readFileSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { type Zippable, zipSync } from "fflate";
import manifest from "../../package.json" with { type: "json" };
import { filesIn } from "./executable.ts";
import { platformTags } from "./platform-tags.ts";
import type { Target } from "./targets.ts";

const SOURCE = "src/shims/python_package";
const NAME = `${manifest.name}-${manifest.version}`;
const SCRIPT = `${NAME}.data/scripts/codeinstances`;
const INFO = `${NAME}.dist-info`;
const UNIX = 3;
/** The same sources give the same wheel. */
const MODIFIED = "2000-01-01T00:00:00";

const METADATA = `Metadata-Version: 2.4
Name: ${manifest.name}
Version: ${manifest.version}
Summary: ${manifest.description}
License: MIT, with bundled code under the licenses in THIRD-PARTY-NOTICES.txt
License-File: LICENSE
License-File: THIRD-PARTY-NOTICES.txt
Classifier: Framework :: Pytest
Classifier: Programming Language :: Python :: 3
Classifier: Typing :: Typed
Requires-Python: >=3.9
Description-Content-Type: text/markdown

The \`codeinstances\` command, which needs no Node, with its Python package and its pytest plugin.

    codeinstances record -o run.instance -- python3 agent.py
    codeinstances replay run.instance
`;

/** Returns the wheel's path. */
export function writeWheel(target: Target, executable: Buffer, notices: string, folder: string): string {
  if (!/^\d+(?:\.\d+)*$/.test(manifest.version))
    throw new Error(`Python spells the version ${manifest.version} otherwise`);
  const platforms = platformTags(target, executable);
  const tags = platforms.map((platform) => `Tag: py3-none-${platform}\n`).join("");
  const modules = filesIn(SOURCE).filter((name) => /^codeinstances\/.*\.(?:pyi?|typed)$/.test(name));
  const files: [name: string, content: Buffer | string][] = [
    ...modules.map((name): [string, Buffer] => [name, readFileSync(join(SOURCE, name))]),
    [SCRIPT, executable],
    [`${INFO}/licenses/LICENSE`, readFileSync("LICENSE")],
    [`${INFO}/licenses/THIRD-PARTY-NOTICES.txt`, notices],
    [`${INFO}/METADATA`, METADATA],
    [`${INFO}/WHEEL`, `Wheel-Version: 1.0\nGenerator: ${manifest.name}\nRoot-Is-Purelib: false\n${tags}`],
    [`${INFO}/entry_points.txt`, "[pytest11]\ncodeinstances = codeinstances.pytest_plugin\n"],
  ];
  const record = files.map(
    ([name, content]) =>
      `${name},sha256=${createHash("sha256").update(content).digest("base64url")},${Buffer.byteLength(content)}\n`,
  );
  files.push([`${INFO}/RECORD`, `${record.join("")}${INFO}/RECORD,,\n`]);

  const entries: Zippable = {};
  for (const [name, content] of files) {
    const mode = name === SCRIPT ? 0o100755 : 0o100644;
    entries[name] = [Buffer.from(content), { os: UNIX, attrs: mode * 0x10000, mtime: MODIFIED }];
  }
  const path = join(folder, `${NAME}-py3-none-${platforms.toSorted().join(".")}.whl`);
  writeFileSync(path, zipSync(entries));
  return path;
}
