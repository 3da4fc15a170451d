// Where the instances of a test file are: `tests/test_a.py` has them in the folder `tests/test_a.py.instances`.
import { encodeUtf8 } from "../../model/bytes.ts";
import type { Files } from "../../model/files.ts";
import { folderOf, hasExtension, instanceBeside, joinPath } from "../../model/paths.ts";
import { checkOf } from "../../model/placeholders.ts";

const FOLDER_ENDING = ".instances";
const LONGEST_NAME = 100;
/** Windows opens a device for these, whatever their extension. */
const DEVICE = /^(?:con|prn|aux|nul|com\d|lpt\d)$/;

/** The marked tests that a test file has. */
export interface TestsOfFile {
  readonly file: string;
  readonly names: readonly string[];
}

export function instancesFolderOf(testFile: string): string {
  return testFile + FOLDER_ENDING;
}

/**
 * A name that any system takes as it is stays so. Any other is simplified and gets a check of the whole name, so that
 * two tests never share a file, even where file names ignore case.
 */
export function instanceOfTest(testFile: string, name: string): string {
  const simple = name
    .toLowerCase()
    .replace(/[^a-z\d_]+/g, "-")
    .slice(0, LONGEST_NAME)
    .replace(/^-|-$/g, "");
  const isPlain = simple === name && /^\w+$/.test(name) && !DEVICE.test(name);
  const stem = isPlain ? name : `${simple || "test"}-${checkOf(encodeUtf8(name), 8)}`;
  return joinPath(instancesFolderOf(testFile), `${stem}.instance`);
}

/** Where a test is recorded. The file takes the test's own name only once the test has passed. */
export function failedInstanceOf(instance: string): string {
  return instanceBeside(instance, "failed");
}

/** A test that skipped itself while it was recorded replays from this, so that it can skip itself again. */
export function skippedInstanceOf(instance: string): string {
  return instanceBeside(instance, "skipped");
}

/** The instances of these files that belong to none of their tests, and those of neighbouring files that are gone. */
export function unusedInstances(files: Files, tests: readonly TestsOfFile[]): string[] {
  const entriesOf = (folder: string): string[] =>
    files.kindOf(folder) === "folder" ? files.list(folder).map((name) => joinPath(folder, name)) : [];
  const orphans = [...new Set(tests.map(({ file }) => folderOf(file)))]
    .flatMap(entriesOf)
    .filter((path) => path.endsWith(FOLDER_ENDING) && !files.kindOf(path.slice(0, -FOLDER_ENDING.length)));
  const used = new Set(
    tests
      .flatMap(({ file, names }) => names.map((name) => instanceOfTest(file, name)))
      .flatMap((instance) => [instance, failedInstanceOf(instance), skippedInstanceOf(instance)]),
  );
  return [...new Set([...tests.map(({ file }) => instancesFolderOf(file)), ...orphans])]
    .flatMap(entriesOf)
    .filter((path) => hasExtension(path, ".instance") && !used.has(path))
    .sort();
}
