import { expect, test } from "bun:test";
import { splitUrl } from "../../src/model/address.ts";
import { listedHosts } from "../../src/model/host-pattern.ts";
import { mayBeUntouched } from "../../src/shims/javascript/scopes/owners/untouched.cjs";

const PATTERNS = [
  "*",
  "example.com",
  ".example.com",
  "*.Example.com:443",
  "localhost:81",
  "10.0.0.0/8",
  "::1",
  "[::2]:81",
];
const HOSTS = [
  "example.com",
  "api.example.com",
  "badexample.com",
  "127.0.0.1",
  "10.2.3.4",
  "11.0.0.1",
  "[::1]",
  "[::2]",
];

test("the JavaScript shim reads --passthrough as the recorder does", () => {
  const urls = HOSTS.flatMap((host) => [`https://${host}/`, `http://${host}/`, `http://${host}:81/`]);
  for (const pattern of PATTERNS) {
    const isListed = listedHosts("passthrough", [pattern]);
    const expected = urls.filter((url) => isListed(splitUrl(url)));
    expect(expected).not.toBeEmpty();
    expect(
      urls.filter((url) => mayBeUntouched([pattern], new URL(url))),
      pattern,
    ).toEqual(expected);
  }
});
