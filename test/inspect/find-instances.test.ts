import { afterAll, expect, test } from "bun:test";
import { instancesIn } from "../../src/inspect/find-instances.ts";
import { files } from "../../src/runtime/files.ts";
import { cleanUp, temporaryFolder } from "../support/cleanup.ts";

afterAll(cleanUp);

function found(folder) {
  return instancesIn(files, [folder], (_, error) => {
    throw error;
  });
}

test("a backslash is part of a name, even at its end", () => {
  const root = temporaryFolder();
  const paths = [`${root}/a\\/b\\c.INSTANCE`, `${root}/a\\/not-one\\`];
  for (const path of paths) files.create(path).close();
  expect([found(root), found(`${root}/a\\`), found(`${root}/a\\/`)]).toEqual(Array(3).fill([paths[0]]));
});

test("a folder keeps the spelling that it was given", () => {
  const root = temporaryFolder();
  files.create(`${root}/runs/run.instance`).close();
  expect(found(`${root}/./runs`)).toEqual([`${root}/./runs/run.instance`]);
});
