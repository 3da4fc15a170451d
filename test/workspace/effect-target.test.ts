import { afterAll, expect, test } from "bun:test";
import { existsSync, mkdirSync, readdirSync, readFileSync, statSync, symlinkSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { eventFields } from "../../src/format/event-fields.ts";
import { effectsOf } from "../../src/model/effects.ts";
import { disk } from "../../src/runtime/disk.ts";
import { stored } from "../../src/workspace/copy/kept-trees.ts";
import { effectTarget } from "../../src/workspace/effects/effect-target.ts";
import { cleanUp, temporaryFolder } from "../support/cleanup.ts";

afterAll(cleanUp);

function effect(path: string, content: string, more = {}) {
  const bytes = stored(Buffer.from(content));
  return {
    kind: "effect",
    time: 0,
    seq: 1,
    tree: 1,
    path,
    side: "after",
    type: "file",
    mode: 0o644,
    size: 0,
    bytes,
    ...more,
  };
}

test("no recorded change reaches outside the copy", () => {
  const [root, outside] = ["copy", "outside"].map((name) => join(temporaryFolder(), name));
  for (const folder of [root, outside]) mkdirSync(folder);
  writeFileSync(join(outside, "file"), "mine", { mode: 0o600 });
  symlinkSync(join(outside, "file"), join(root, "to-file"));
  const mode = statSync(outside).mode;
  const target = effectTarget(disk, [{ tree: 1, root, seenAt: [], named: [""], baseline: undefined }]);
  const link = (path: string) => effect(path, outside, { type: "link" });
  const refused = [
    effect("out/file", "written"),
    effect("out/new/deep", "written"),
    effect("out/file", "", { side: "before" }),
    effect("out", "blob", { object: "blob", id: "a".repeat(40) }),
    effect("elsewhere", "written", { tree: 2 }),
    link(""),
  ];
  expect(target.apply(effectsOf({ events: [link("out")] }))).toEqual([]);
  for (const event of refused) expect(target.apply(effectsOf({ events: [event] })), event.path).toHaveLength(1);
  expect(() => target.read(effectsOf({ events: refused })[0])).toThrow("a link");

  const allowed = [
    effect("to-file", "written", { inPlace: true, mode: 0o4777 }),
    effect("folder", "", { type: "folder", mode: 0o777 }),
    link("folder"),
    effect("out", "", { side: "before", type: "folder", omitted: "size" }),
  ];
  expect(target.apply(effectsOf({ events: allowed }))).toEqual([]);
  expect(statSync(join(root, "to-file")).mode & 0o7777).toBe(0o777);
  expect(existsSync(join(root, "out"))).toBe(false);
  const file = join(outside, "file");
  expect([readdirSync(outside), readFileSync(file, "utf8")]).toEqual([["file"], "mine"]);
  expect([statSync(outside).mode, statSync(file).mode & 0o777]).toEqual([mode, 0o600]);

  for (const path of ["../outside", "/etc", "a/./b", "a//b"])
    expect(eventFields("effect", effect(path, ""))).toBe("path");
});
