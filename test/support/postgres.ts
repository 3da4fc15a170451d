import { spawnSync } from "node:child_process";
import {
  appendFileSync,
  chmodSync,
  cpSync,
  existsSync,
  mkdirSync,
  mkdtempSync,
  realpathSync,
  renameSync,
  rmSync,
  writeFileSync,
} from "node:fs";
import { dirname, join } from "node:path";
import { testAuthority } from "./authority.ts";
import { cleanUpLater, temporaryFolder } from "./cleanup.ts";
import { cleanEnvironment } from "./environment.ts";
import { Running } from "./running.ts";
import { ROOT, toolchain } from "./toolchains.ts";
import { closedPort } from "./upstream.ts";
import { withoutPrivileges } from "./wrappers.ts";

export interface PostgresOptions {
  /** How `user` logs in, on TCP and on the Unix socket. `password` is cleartext. SCRAM unless told otherwise. */
  readonly auth?: "scram-sha-256" | "md5" | "password" | "trust";
  /** `true` shows the test authority's certificate, which covers localhost and 127.0.0.1. */
  readonly tls?: boolean | { cert: string; key: string };
  /** Over TCP, only TLS with a client certificate from the test authority is let in. Its `identity` is one. */
  readonly clientCertificates?: boolean;
  /** Lines of pg_hba.conf that come before the others. */
  readonly rules?: readonly string[];
  /** For postgresql.conf. */
  readonly settings?: Readonly<Record<string, string | number>>;
}

const [USER, PASSWORD, DATABASE] = ["agent", "tiger-lily-4821-pw", "postgres"];
const HOUR_MS = 3_600_000;

/** PostgreSQL refuses to run as root. */
function serverCommand(name: string, ...args: string[]) {
  const command = [besideServer(name), ...args];
  return process.getuid() === 0 ? withoutPrivileges(command) : command;
}

/** The `postgres` on the PATH may be a link into the folder that has its other programs. */
function besideServer(name: string) {
  return join(dirname(realpathSync(toolchain("postgres"))), name);
}

function outputOf([command, ...args]: readonly string[]) {
  const { status, stdout, stderr } = spawnSync(command, args, { env: cleanEnvironment(), encoding: "utf8" });
  if (status !== 0) throw new Error(`${command} failed: ${stderr}`);
  return stdout.trimEnd();
}

/** `initdb` takes seconds, so its result is kept and copied. Rival test processes each rename a whole one into place. */
function emptyCluster() {
  const version = outputOf([toolchain("postgres"), "-V"]).replace(/\W+/g, "-");
  const kept = join(ROOT, "node_modules/.cache", `${version}-${process.getuid()}`);
  if (existsSync(kept)) return kept;
  mkdirSync(dirname(kept), { recursive: true });
  const made = mkdtempSync(`${kept}-`);
  outputOf(serverCommand("initdb", "-NU", "postgres", "-E", "UTF8", "--locale=C", "--wal-segsize=1", made));
  try {
    renameSync(made, kept);
  } catch (error) {
    if (!existsSync(kept)) throw error;
    rmSync(made, { recursive: true });
  }
  return kept;
}

function configure(data: string, options: PostgresOptions, own: PostgresOptions["settings"]) {
  const { auth = "scram-sha-256", clientCertificates = false, tls = clientCertificates, rules = [] } = options;
  const write = (name: string, text: string) => writeFileSync(join(data, name), text, { mode: 0o600 });
  const identity = tls === true ? testAuthority.identity : tls;
  if (identity) {
    write("server.crt", identity.cert);
    write("server.key", identity.key);
    write("clients.crt", testAuthority.certificate);
  }
  const overTcp = clientCertificates ? `hostssl all all all ${auth} clientcert=verify-ca` : `host all all all ${auth}`;
  write("pg_hba.conf", [...rules, "local all postgres trust", `local all all ${auth}`, overTcp, ""].join("\n"));
  const settings = {
    listen_addresses: "127.0.0.1",
    fsync: "off",
    autovacuum: "off",
    shared_buffers: "16MB",
    dynamic_shared_memory_type: "mmap",
    timezone: "UTC",
    lc_messages: "C",
    password_encryption: auth === "md5" ? "md5" : "scram-sha-256",
    ssl: identity ? "on" : "off",
    ssl_ca_file: clientCertificates ? "clients.crt" : "",
    ...own,
    ...options.settings,
  };
  const lines = Object.entries(settings).map(([name, value]) => `${name} = '${value}'\n`);
  appendFileSync(join(data, "postgresql.conf"), lines.join(""));
}

/** A real, empty PostgreSQL on a loopback port and a Unix socket. Needs `postgres`, and as root `unshare`. */
export async function startPostgres(options: PostgresOptions = {}) {
  const [socketFolder, port] = [temporaryFolder(), await closedPort()];
  const data = join(socketFolder, "data");
  cpSync(emptyCluster(), data, { recursive: true });
  chmodSync(data, 0o700);
  configure(data, options, { port, unix_socket_directories: socketFolder });
  const withLogOnStdout = ["sh", "-c", 'exec "$@" 2>&1', "sh", ...serverCommand("postgres", "-D", data)];
  const server = new Running(withLogOnStdout, { patience: HOUR_MS });
  let stopping: Promise<string> | undefined;

  /** Ends the server and its connections at once. Gives its log. */
  function stop() {
    if (!stopping) server.kill("SIGQUIT");
    stopping ??= server.finished.then(({ stdout }) => stdout);
    return stopping;
  }

  /** Runs SQL as the administrator, past any recorder. Gives one line for each row, with `|` between columns. */
  function sql(text: string) {
    return outputOf([besideServer("psql"), "-XqAt", "-h", socketFolder, "-p", `${port}`, "-U", "postgres", "-c", text]);
  }

  await server.printed("ready to accept connections");
  cleanUpLater(stop);
  sql(`create role ${USER} superuser login password '${PASSWORD}'`);
  return {
    host: "127.0.0.1",
    port,
    /** What libpq takes as `host` for the Unix socket. */
    socketFolder,
    user: USER,
    password: PASSWORD,
    database: DATABASE,
    url: `postgresql://${USER}:${PASSWORD}@127.0.0.1:${port}/${DATABASE}`,
    env: { PGHOST: "127.0.0.1", PGPORT: `${port}`, PGUSER: USER, PGPASSWORD: PASSWORD, PGDATABASE: DATABASE },
    sql,
    stop,
  };
}
