// Starts a throwaway PostgreSQL and Redis on the loopback. Their programs must be on PATH.
import { execFileSync, spawn } from "node:child_process";
import { randomBytes } from "node:crypto";
import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:net";
import { join } from "node:path";
import { createInterface } from "node:readline";

const TABLES = `
  CREATE TABLE notes (id serial, customer text, note text);
  CREATE TABLE orders (customer text, title text, parcel text, placed timestamptz DEFAULT now());
  INSERT INTO notes (customer, note) VALUES ('ada', 'Likes hardbacks.');
  INSERT INTO orders VALUES ('ada', 'Emma', 'P-17');`;

/** PostgreSQL refuses to run as root, so root runs it in a namespace in which it is another user. */
const AS_USER = process.getuid() === 0 ? ["unshare", "-U", "--map-user=1000", "--map-group=1000"] : [];

async function freePort() {
  const server = createServer().listen(0, "127.0.0.1");
  await once(server, "listening");
  const { port } = server.address();
  await once(server.close(), "close");
  return `${port}`;
}

/** Resolves once the server's log says that it is ready, to a function that stops it. */
async function start([command, ...args], log) {
  const server = spawn(command, args, { env: { ...process.env, LC_ALL: "C" } });
  const stop = () => server.kill("SIGINT");
  process.once("exit", stop);
  await once(server, "spawn");
  const ended = once(server, "exit");
  await new Promise((resolve, reject) => {
    createInterface(server[log]).on("line", (line) => /ready to accept connections/i.test(line) && resolve());
    ended.then(() => reject(new Error(`${command} didn't start.`)), reject);
  });
  return () => stop() && ended;
}

export async function startDatabases(folder) {
  const [data, passwordFile, password] = [
    join(folder, "data"),
    join(folder, "password"),
    randomBytes(12).toString("hex"),
  ];
  writeFileSync(passwordFile, password);
  const [initdb, ...args] = [
    ...AS_USER,
    "initdb",
    "-NU",
    "shop",
    "-A",
    "scram-sha-256",
    "--pwfile",
    passwordFile,
    data,
  ];
  execFileSync(initdb, args);
  const postgresPort = await freePort();
  const stopPostgres = await start(
    [...AS_USER, "postgres", "-D", data, "-h", "127.0.0.1", "-p", postgresPort, "-k", ""],
    "stderr",
  );
  const redisPort = await freePort();
  const stopRedis = await start(
    ["redis-server", "--bind", "127.0.0.1", "--port", redisPort, "--save", "", "--dir", folder],
    "stdout",
  );
  const env = {
    DATABASE_URL: `postgresql://shop:${password}@127.0.0.1:${postgresPort}/postgres`,
    REDIS_URL: `redis://127.0.0.1:${redisPort}`,
  };
  execFileSync("psql", ["-X", env.DATABASE_URL, "-c", TABLES]);
  return { env, stop: () => Promise.all([stopPostgres(), stopRedis()]) };
}
