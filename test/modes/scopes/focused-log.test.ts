import { expect, test } from "bun:test";
import { FocusedLog } from "../../../src/modes/scopes/focused-log.ts";
import { redactorOf } from "../../redact/logged.ts";

const TOKEN = "tok5f2a9c1e7b3d4f6a8c0e2b4d";
const JSON_TYPE = [["content-type", "application/json"]];

/** One request of a server. All that share the redactor are the same server's. */
function request(redactor, target = "/", headers = []) {
  const events = [];
  const settings = { redactor, origin: 0, captureLimit: 1e6, onWarning() {}, onCallEnded() {} };
  const log = new FocusedLog({ ...settings, onEvent: (event) => events.push(event) });
  const add = (event) => log.append({ time: 0, ...event });
  const head = { kind: "request", method: "POST", version: "1.1" };
  add({ ...head, call: 1, role: "served", url: `http://own.test${target}`, headers });
  let call = 1;
  return {
    served: events[0],
    borrowed: () => log.issuers.map((issuer) => new URL(issuer.call().request.url).pathname),
    bodies: () => events.flatMap(({ bytes }) => (bytes ? [Buffer.from(bytes)] : [])).join(""),
    call(path, sent, answer) {
      add({ ...head, call: ++call, url: `http://api.test${path}`, headers: JSON_TYPE });
      for (const [side, body] of Object.entries({ request: sent, response: answer })) {
        if (side === "response")
          add({ kind: "response", call, status: 200, reason: "", version: "1.1", headers: JSON_TYPE });
        add({ kind: "data", call, side, bytes: Buffer.from(JSON.stringify(body)) });
        add({ kind: "end", call, side });
      }
      return this;
    },
  };
}

test("a request borrows the call that issued a token only if it sent one that it hadn't been given", () => {
  const redactor = redactorOf();
  request(redactor).call("/profile/alice", {}, { api_key: TOKEN });
  const answered = request(redactor).call("/profile/bob", {}, { api_key: TOKEN });
  expect(answered.call("/use", { with: TOKEN }, {}).borrowed()).toEqual([]);
  expect(request(redactor, `/?of=${TOKEN}`).call("/use", { with: TOKEN }, {}).borrowed()).toEqual([]);
  expect(request(redactor).call("/use", { with: TOKEN }, {}).borrowed()).toEqual(["/profile/alice"]);
});

test("the tokens of other requests push out neither a slow request's nor one that is in use", () => {
  const [redactor, cached] = [redactorOf(), "cached8d1f0c77e2b94a6f9c3d"];
  request(redactor).call("/token", {}, { access_token: cached });
  const slow = request(redactor).call("/login", {}, { access_token: TOKEN });
  for (let n = 0; n < 70; n++) {
    const other = request(redactor).call("/login", { with: cached }, { access_token: `other${n}x7b3d4f6a8c0e` });
    expect(other.borrowed()).toEqual(["/token"]);
  }
  expect(slow.call("/use", { with: TOKEN }, {}).bodies()).not.toContain(TOKEN);
});

test("a Basic login keeps its shape, and its password stays out of the calls that pass it on", () => {
  const login = (text) => request(redactorOf(), "/", [["Authorization", `Basic ${btoa(text)}`]]);
  const decoded = ({ served }) => atob(served.headers[0][1].slice("Basic ".length));
  const alice = login(`alice:${TOKEN}`);
  expect(decoded(alice)).toBe("alice:REDACTED");
  expect(alice.call("/check", { pw: TOKEN, header: btoa(`alice:${TOKEN}`) }, {}).bodies()).toBe(
    `{"pw":"REDACTED","header":"${btoa("alice:REDACTED")}"}{}`,
  );
  expect([`${TOKEN}:`, `${TOKEN}:X`, "bob:short"].map((text) => decoded(login(text)))).toEqual([
    "REDACTED:",
    "REDACTED:REDACTED",
    "bob:REDACTED",
  ]);
});

test("webhooks' signatures and the tokens of links are replaced, and other parameters stay", () => {
  for (const name of ["X-Hub-Signature-256", "X-Shopify-Hmac-Sha256", "X-Signature-Ed25519", "Stripe-Signature"])
    expect(request(redactorOf(), "/", [[name, TOKEN]]).served.headers).toEqual([[name, "REDACTED"]]);
  const isKept = (query) => request(redactorOf(), `/?${query}=${TOKEN}`).served.url.includes(TOKEN);
  expect(["state=1&code", "reset_token", "hub.verify_token", "sessionid", "jwt"].filter(isKept)).toEqual([]);
  expect(["code", "page_token", "id"].filter((query) => !isKept(query))).toEqual([]);
});
