import { expect, test } from "bun:test";
import { decodeTextFile } from "../../src/format/text-file.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { succeeded, Workspace } from "../support/workspace.ts";
import { entry, har } from "./har/fixtures.ts";

const utf16 = (text) => Buffer.from(text, "utf16le");
const UNICODE_FORMS = {
  "UTF-8": (text) => Buffer.from(text),
  "UTF-8 with a BOM": (text) => Buffer.from(`\uFEFF${text}`),
  "UTF-16LE": utf16,
  "UTF-16BE": (text) => utf16(text).swap16(),
  "UTF-16LE with a BOM": (text) => utf16(`\uFEFF${text}`),
  "UTF-16BE with a BOM": (text) => utf16(`\uFEFF${text}`).swap16(),
};
const windows1252 = (text) => Buffer.from(text.replaceAll("€", "\x80"), "latin1");
const TEXTS = ["", "{}", '{"a":"Ã©"}', `{"a":"${"日本語😀".repeat(2000)}"}`, `${"x".repeat(500_000)}é`];

test.each(Object.entries(UNICODE_FORMS))("%s is read, however short or long the text", (_, save) => {
  for (const text of TEXTS) expect(decodeTextFile(save(text))).toBe(text);
});

test("other bytes are read as Windows-1252", () => {
  expect(decodeTextFile(windows1252("café €"))).toBe("café €");
});

test("zero bytes after the text don't make it UTF-16", () => {
  for (const text of ["key\0", "keys\0\0"]) expect(decodeTextFile(Buffer.from(text))).toBe(text);
});

test("a BOM decides, even where the file is cut inside a character", () => {
  expect(decodeTextFile(Buffer.from("\uFEFFéé").subarray(0, -1))).toBe("é\uFFFD");
  expect(decodeTextFile(utf16("\uFEFFéé").subarray(0, -1))).toBe("é\uFFFD");
});

describeRuntimes("text files", (runtime) => {
  test.each([
    ["UTF-16BE", UNICODE_FORMS["UTF-16BE"], false],
    ["Windows-1252", windows1252, true],
  ])("a HAR and the project file are both read in %s", async (_, save, warns) => {
    const workspace = new Workspace(runtime);
    workspace.write("a.har", save(har(entry({ response: { content: { text: "café €" } } }))));
    workspace.write("codeinstances.json", save('{"import": {"output": "café €.instance"}}'));
    const { stderr } = succeeded(await workspace.run(["import", "a.har"]));
    expect(stderr.includes("a.har isn't valid UTF-8")).toBe(warns);
    expect((await workspace.show("café €.instance")).calls[0].response.body).toBe("café €");
  });
});
