// Each contender runs a command behind itself: `record(command, file)` and, if it can, `replay(command, file)`.

import { once } from "node:events";
import { existsSync, rmSync, writeFileSync } from "node:fs";
import net from "node:net";
import { join } from "node:path";
import { network } from "../../../src/runtime/network.ts";
import { testAuthority } from "../../support/authority.ts";
import { temporaryFolder } from "../../support/cleanup.ts";
import { BUN, NODE, RUNTIMES } from "../../support/runtimes.ts";
import { ROOT } from "../../support/toolchains.ts";
import { program, run, start } from "./measure.ts";

export const folder = temporaryFolder();

const UPSTREAM_CA = join(folder, "upstream.pem");
writeFileSync(UPSTREAM_CA, testAuthority.certificate);
/** A program with no proxy loads the system's roots too. */
const ALL_ROOTS = join(folder, "roots.pem");
writeFileSync(ALL_ROOTS, testAuthority.certificate + network.systemRoots());
/** Five secret variables for redaction to look for, as an agent's environment has. */
const ENV = Object.fromEntries([1, 2, 3, 4, 5].map((n) => [`API_KEY_${n}`, `sk-${crypto.randomUUID()}`]));
const trusting = (file: string) => ({ ...ENV, SSL_CERT_FILE: file, CURL_CA_BUNDLE: file });

export const fileOf = ({ name }) => join(folder, `${name.replace(/\W/g, "-")}.kept`);

export const direct = { name: "no proxy", record: (command) => run(command, { env: trusting(ALL_ROOTS) }) };

export const ours = RUNTIMES.map(({ name, command: cli }) => {
  const options = { env: { ...ENV, XDG_CACHE_HOME: join(folder, "cache") }, cwd: folder };
  const contender = {
    name,
    cli: (args, more = {}) => run([...cli, ...args], { ...options, ...more, env: { ...options.env, ...more.env } }),
    record(command, flags = []) {
      rmSync(fileOf(contender), { force: true });
      return contender.cli([
        "record",
        "-o",
        fileOf(contender),
        "--upstream-ca",
        UPSTREAM_CA,
        ...flags,
        "--",
        ...command,
      ]);
    },
    replay: (command) => contender.cli(["replay", fileOf(contender), "--", ...command]),
  };
  return contender;
});

const MITMDUMP = join(ROOT, ".toolchains/mitmproxy/bin/mitmdump");
const MOCKTTP = join(ROOT, ".toolchains/mockttp");

function behindMitmproxy(command, flags, settings) {
  const options = [`confdir=${folder}`, `ssl_verify_upstream_trusted_ca=${UPSTREAM_CA}`, ...settings];
  const proxy = (port) => [MITMDUMP, "-q", "--listen-host", "127.0.0.1", "-p", port, ...flags];
  const set = options.flatMap((option) => ["--set", option]);
  return behind((port) => [...proxy(port), ...set], join(folder, "mitmproxy-ca-cert.pem"), command);
}

export const mitmproxy = {
  name: "mitmproxy",
  record: (command) => behindMitmproxy(command, ["-w", fileOf(mitmproxy)], []),
  replay: (command) =>
    behindMitmproxy(command, ["-S", fileOf(mitmproxy)], ["connection_strategy=lazy", "server_replay_extra=kill"]),
};

/** By default mitmproxy holds a body back to its end. */
export const streamingMitmproxy = {
  name: mitmproxy.name,
  record: (command) =>
    behindMitmproxy(command, ["-w", fileOf(mitmproxy)], ["stream_large_bodies=1", "store_streamed_bodies=true"]),
};

export const mockttp = {
  name: "Mockttp",
  record(command) {
    const authority = join(folder, "mockttp.pem");
    return behind((port) => [NODE, program("mockttp.cjs"), MOCKTTP, port, authority, UPSTREAM_CA], authority, command);
  },
};

/** What the runtimes cost by themselves, with none of our work. */
export const bareProxies = Object.entries({ Bun: BUN, Node: NODE }).map(([engine, executable]) => {
  const script = [executable, program("bare-proxy.mjs")];
  const proxy = (port) => [...script, port, JSON.stringify(testAuthority.identity), UPSTREAM_CA];
  const contender = {
    name: `a bare proxy on ${engine}`,
    record: (command) => behind((port) => [...proxy(port), fileOf(contender)], UPSTREAM_CA, command),
    replay: (command) => behind(proxy, UPSTREAM_CA, command),
  };
  return contender;
});

/** The time runs from the proxy's start to the command's end. The memory is the proxy's. */
async function behind(proxyCommand, authority: string, command: string[]) {
  if (!existsSync(MITMDUMP) || !existsSync(MOCKTTP)) throw new Error("run `bash .ci/toolchains peers` first");
  const port = await freePort();
  const started = performance.now();
  const proxy = start(proxyCommand(String(port)));
  try {
    while (!(await isListening(port))) {
      if (proxy.child.exitCode !== null) throw new Error((await proxy.ended).stderr);
      await Bun.sleep(5);
    }
    const result = await run(command, { env: { ...trusting(authority), https_proxy: `http://127.0.0.1:${port}` } });
    const milliseconds = performance.now() - started;
    proxy.child.kill();
    return { ...result, milliseconds, megabytes: (await proxy.ended).megabytes };
  } finally {
    proxy.child.kill();
  }
}

async function freePort() {
  const server = net.createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return port;
}

function isListening(port: number) {
  const socket = net.connect(port, "127.0.0.1");
  return once(socket, "connect")
    .then(
      () => true,
      () => false,
    )
    .finally(() => socket.destroy());
}
