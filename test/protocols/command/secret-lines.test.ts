import { expect, test } from "bun:test";
import { decodeUtf8, encodeUtf8 } from "../../../src/model/bytes.ts";
import { secretLines } from "../../../src/protocols/command/secret-lines.ts";

const SANITIZER = { credential: () => "REDACTED", text: (text) => text };

function filtered(words: string[], stream: string, pieces: Iterable<string>) {
  const filter = secretLines(words, SANITIZER)[stream] ?? ((bytes) => bytes);
  return Array.from(pieces, (piece) => decodeUtf8(filter(encodeUtf8(piece)))).join("");
}

test.each([
  [["docker", "login", "--password-stdin"], "REDACTED\nrest"],
  [["sh", "-c", "cd x && sudo -S tee 'a b'"], "REDACTED\nrest"],
  [["ssh", "host", "docker login --password-stdin"], "REDACTED\nrest"],
  [["sh", "-c", "cat token | docker login --password-stdin"], "first\nrest"],
  [["gh", "pr", "create", "--title", "Explain --with-token", "--body-file", "-"], "first\nrest"],
  [["sh", "-c", "git notes add -m 'use sudo -S' && cat"], "first\nrest"],
])("the input of %j is kept as %j, whole and byte by byte", (words, kept) => {
  expect([filtered(words, "stdin", ["first\nrest"]), filtered(words, "stdin", "first\nrest")]).toEqual([kept, kept]);
});

test.each(["stdin", "stdout"])("git's password is taken out of %s, however that is cut", (stream) => {
  const text = "username=password=a\r\npassword=b=c\r\npassword=\nhost=d";
  for (const pieces of [[text], text])
    expect(filtered(["git", "credential", "fill"], stream, pieces)).toBe(text.replace("b=c", "REDACTED"));
});
