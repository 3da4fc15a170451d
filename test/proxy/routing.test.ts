import { expect, test } from "bun:test";
import { parentProxies } from "../../src/proxy/parent-proxy.ts";
import { parseResolveRule, resolveEndpoint } from "../../src/proxy/resolve-rules.ts";

test.each([
  [["A.test=127.0.0.2"], "127.0.0.2", 443],
  [["a.test:443=127.0.0.2:8443"], "127.0.0.2", 8443],
  [["a.test:443:127.0.0.2"], "127.0.0.2", 443],
  [["a.test=[::1]:9"], "::1", 9],
  [["a.test=::1"], "::1", 443],
  [["a.test:80=127.0.0.2"], "a.test", 443],
  [["*=127.0.0.3", "a.test=127.0.0.4", "a.test:443=127.0.0.5"], "127.0.0.5", 443],
  [["*:443=127.0.0.3"], "127.0.0.3", 443],
])("the rules %j send a.test:443 to %s port %d", (rules, host, port) => {
  expect(resolveEndpoint(rules.map(parseResolveRule), { host: "a.test", port: 443 })).toEqual({ host, port });
});

test.each(["a.test", "=1.2.3.4", "a.test=", "a.test:99999=1.2.3.4", "a.test=1.2.3.4:99999"])(
  "%j is no rule",
  (rule) => {
    expect(() => parseResolveRule(rule)).toThrow(/^resolve takes/);
  },
);

test("a parent proxy's credentials are unescaped", () => {
  const parent = parentProxies({ HTTPS_PROXY: "me:p%40ss@proxy.test:3128/" })("https", { host: "a.test", port: 443 });
  expect(parent.endpoint).toEqual({ host: "proxy.test", port: 3128 });
  expect(parent.headers).toEqual([["Proxy-Authorization", `Basic ${btoa("me:p@ss")}`]]);
});

test.each([
  ["a.test", "A.TEST", true],
  ["api.a.test", "x, .a.test", true],
  ["beta.test", "a.test", false],
  ["a.test", "a.test:80", false],
  ["127.9.0.1", "127.0.0.0/8", true],
  ["128.0.0.1", "127.0.0.0/8", false],
  ["::1", "::1", true],
  ["a.test", "*", true],
])("%s with NO_PROXY=%s goes direct: %p", (host, NO_PROXY, direct) => {
  const parent = parentProxies({ https_proxy: "http://proxy.test", NO_PROXY })("https", { host, port: 443 });
  expect(parent === undefined).toBe(direct);
});
