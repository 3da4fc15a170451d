import { expect, test } from "bun:test";
import { statSync } from "node:fs";
import { lazily } from "../support/lazily.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { startUpstream } from "../support/upstream.ts";
import { FILE, said, succeeded, Workspace } from "../support/workspace.ts";

const CREDENTIALS = [
  "Authorization: Bearer hush-1",
  "cookie: session=hush-2",
  "X-API-KEY: hush-3",
  "api-key: hush-4",
  "x-goog-api-key: hush-5",
];

describeRuntimes("secrets", (runtime) => {
  async function recordWith(flags: string[]) {
    const workspace = new Workspace(runtime);
    const routes = { "*": (request) => request.reply(request.token, ["Set-Cookie: session=hush-6; Path=/"]) };
    const upstream = await startUpstream({ secure: true, routes });
    // The credentials come from the environment, as they do in a real agent.
    const program = workspace.program(async ({ call, fs }, url) => {
      const { head } = await call(url, { headers: ["X-Plain: visible", ...(process.env.SENT?.split("\n") ?? [])] });
      fs.writeFileSync("seen", head);
      fs.writeFileSync("proxy", process.env.HTTPS_PROXY);
    }, upstream.origin);
    succeeded(await workspace.record(program, { flags, env: { SENT: CREDENTIALS.join("\n") } }));
    await upstream.stop();
    return { workspace, upstream, shown: await workspace.show() };
  }
  const redacted = lazily(() => recordWith([]));

  test("credentials reach the server and the program, but not the file", async () => {
    const { workspace, upstream, shown } = await redacted();
    expect(upstream.requests[0].head).toContain(CREDENTIALS.join("\r\n"));
    expect(workspace.read("seen").toString()).toContain("session=hush-6");
    const kept = Object.fromEntries([...shown.calls[0].request.headers, ...shown.calls[0].response.headers]);
    for (const line of [...CREDENTIALS, "Set-Cookie:"]) expect(kept[line.split(":")[0]]).toContain("REDACTED");
    expect(kept["X-Plain"]).toBe("visible");
    const everything = JSON.stringify(shown) + workspace.read().toString("latin1");
    expect(everything).not.toContain("hush");
    expect(everything).not.toContain(new URL(workspace.read("proxy").toString()).password);
  });

  test("only its owner can read the file", async () => {
    expect(statSync((await redacted()).workspace.path(FILE)).mode & 0o777).toBe(0o600);
  });

  test("--keep-secrets keeps them", async () => {
    const [{ request, response }] = (await recordWith(["--keep-secrets"])).shown.calls;
    expect(request.headers.map((pair) => pair.join(": "))).toEqual(expect.arrayContaining(CREDENTIALS));
    expect(response.headers).toContainEqual(["Set-Cookie", "session=hush-6; Path=/"]);
  });

  test("the proxy answers 407 without this run's credential, and no key of its is on disk", async () => {
    const earlier = new URL((await redacted()).workspace.read("proxy").toString());
    const workspace = new Workspace(runtime);
    const upstream = await startUpstream();
    const program = workspace.program(
      async ({ connectToProxy, fs, readText, say }, { host, stale }) => {
        for (const start of [`GET http://${host}/`, `CONNECT ${host}`]) {
          for (const credential of ["", `Proxy-Authorization: Basic ${stale}\r\n`]) {
            const { socket } = await connectToProxy();
            socket.write(`${start} HTTP/1.1\r\nHost: ${host}\r\n${credential}\r\n`);
            say((await readText(socket)).split(" ")[1]);
          }
        }
        const files = fs.readdirSync("tmp", { recursive: true, withFileTypes: true }).filter((entry) => entry.isFile());
        const texts = files.map((entry) => fs.readFileSync(`${entry.parentPath}/${entry.name}`, "latin1"));
        say(["CERTIFICATE", "PRIVATE KEY"].filter((label) => texts.some((text) => text.includes(`${label}-----`))));
      },
      { host: `127.0.0.1:${upstream.port}`, stale: btoa(`${earlier.username}:${earlier.password}`) },
    );
    expect(said(await workspace.record(program))).toEqual(["407", "407", "407", "407", ["CERTIFICATE"]]);
    expect(upstream.connections).toEqual([]);
  });
});
