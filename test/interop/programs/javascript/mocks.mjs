// Usage: mocks.mjs KIND. Prints what it gets under that kind of mock. Only port 8001 has a real server.
import dns from "node:dns";
import http from "node:http";
import https from "node:https";
import net from "node:net";
import { text } from "node:stream/consumers";

const say = (...values) => console.log(JSON.stringify(values));
const get = (url) =>
  new Promise((resolve) =>
    (url.startsWith("https:") ? https : http)
      .get(url, { agent: false }, (response) => resolve(text(response)))
      .on("error", ({ code }) => resolve(code)),
  );

const KINDS = {
  async nock() {
    const { default: nock } = await import("nock");
    // On Bun, nock can mock neither TLS nor `fetch`.
    const origins = ["http://mocked.test", "http://127.0.0.1:8002", ...(globalThis.Bun ? [] : ["https://mocked.test"])];
    for (const origin of origins) {
      nock(origin).persist().get("/").reply(200, "mocked");
      say(await get(origin), globalThis.Bun ? "mocked" : await (await fetch(origin)).text());
    }
    say((await get("http://127.0.0.1:8001/")).length);
  },

  async lookup() {
    dns.lookup = (_host, { all }, answer) =>
      all ? answer(null, [{ address: "127.0.0.1", family: 4 }]) : answer(null, "127.0.0.1", 4);
    // Deno's sockets don't ask `dns.lookup`.
    say((await get(`http://${globalThis.Deno ? "127.0.0.1" : "mocked.test"}:8001/`)).length);
    const socket = net.connect(8002, "127.0.0.1");
    for (const event of ["lookup", "connectionAttempt", "connectionAttemptFailed"]) {
      socket.on(event, (...details) => say(event, details.slice(0, 3)));
    }
    await new Promise((resolve) => socket.on("error", resolve));
  },

  async timers() {
    const { default: timers } = await import("@sinonjs/fake-timers");
    const clock = timers.install({ now: 1e12, toFake: ["Date", "performance", "hrtime", "setTimeout"] });
    clock.tick(5);
    const faked = [Date.now(), new Date(), performance.now(), process.hrtime()];
    const answer = await get("http://127.0.0.1:8001/");
    clock.uninstall();
    say(faked, answer.length, Date.now() > 1.7e12, Date.now.name, /native code/.test(Date.now));
  },

  async files() {
    const { default: mockFiles } = await import("mock-fs");
    mockFiles({});
    const answer = await get("http://127.0.0.1:8001/");
    mockFiles.restore();
    say(answer.length);
  },
};

await KINDS[process.argv[2]]();
