import { spawnSync } from "node:child_process";
import { writeFileSync } from "node:fs";
import { join } from "node:path";
import { testAuthority } from "./authority.ts";
import { cleanUpLater, temporaryFolder } from "./cleanup.ts";
import { cleanEnvironment } from "./environment.ts";
import { Running } from "./running.ts";
import { toolchain } from "./toolchains.ts";
import { closedPort } from "./upstream.ts";

export interface RedisOptions {
  /** Of the user `default`. Without one, anybody is let in. */
  readonly password?: string;
  /** The port speaks only TLS. `true` shows the test authority's certificate, which covers localhost and 127.0.0.1. */
  readonly tls?: boolean | { cert: string; key: string };
  /** To start a new, empty server where an earlier one was. */
  readonly port?: number;
  /** As in redis.conf. */
  readonly settings?: Readonly<Record<string, string | number>>;
}

const HOUR_MS = 3_600_000;

/** A real, empty Redis on a loopback port and a Unix socket. Needs `redis` and `redis-cli`. */
export async function startRedis({ password, tls, settings, ...options }: RedisOptions = {}) {
  const [folder, port] = [temporaryFolder(), options.port ?? (await closedPort())];
  const socket = join(folder, "redis.sock");
  const identity = tls === true ? testAuthority.identity : tls;
  for (const name of identity ? ["cert", "key"] : []) writeFileSync(join(folder, name), identity[name]);
  const all = {
    bind: "127.0.0.1",
    port: identity ? 0 : port,
    unixsocket: socket,
    dir: folder,
    save: "",
    ...(password && { requirepass: password }),
    ...(identity && { "tls-port": port, "tls-cert-file": "cert", "tls-key-file": "key", "tls-auth-clients": "no" }),
    ...settings,
  };
  const flags = Object.entries(all).flatMap(([name, value]) => [`--${name}`, `${value}`]);
  const server = new Running([toolchain("redis"), ...flags], { patience: HOUR_MS });
  let stopping: Promise<unknown> | undefined;

  /** Ends the server and its connections at once. */
  async function stop() {
    if (!stopping) server.kill("SIGKILL");
    stopping ??= server.finished;
    await stopping;
  }

  /** Runs redis-cli with these arguments, past any recorder. Gives one line for each value. */
  function cli(...args: string[]) {
    const env = cleanEnvironment(password ? { REDISCLI_AUTH: password } : {});
    const { status, stdout, stderr } = spawnSync(toolchain("redis-cli"), ["-s", socket, ...args], {
      env,
      encoding: "utf8",
    });
    if (status !== 0) throw new Error(`redis-cli failed: ${stderr}`);
    return stdout.trimEnd();
  }

  await server.printed("Ready to accept connections");
  cleanUpLater(stop);
  const url = `redis${identity ? "s" : ""}://${password ? `:${password}@` : ""}127.0.0.1:${port}`;
  return { host: "127.0.0.1", port, endpoint: `127.0.0.1:${port}`, socket, password, url, cli, stop };
}
