import { afterAll, expect, test } from "bun:test";
import { appendFileSync, closeSync, openSync, statSync, writeSync } from "node:fs";
import { files } from "../../src/runtime/files.ts";

const folder = files.temporaryFolder();
afterAll(() => folder.remove());

test.each(["replace", "empty"])(
  "a large file starts afresh by %s, and a writer that has it open is heard",
  (whenLarge) => {
    const path = folder.write(whenLarge, "x".repeat(1_500_000));
    const [file, writer] = [files.follow(path, { whenLarge }), openSync(path, "a")];
    function readAll() {
      let text = "";
      for (let added = file.read(); added.length > 0; added = file.read()) text += Buffer.from(added);
      return text;
    }
    expect(readAll()).toHaveLength(1_500_000);
    expect(statSync(path)).toMatchObject({ size: 0, mode: 0o100600 });
    writeSync(writer, "late\n");
    appendFileSync(path, "next\n");
    expect(readAll()).toBe("late\nnext\n");
    closeSync(writer);
    file.close();
  },
);
