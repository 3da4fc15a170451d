// Usage: database.mjs CLIENT OPTIONS. Prints what differs on every server, or the error.
import process from "node:process";

const QUERY = "select gen_random_uuid()::text as id, ssl from pg_stat_ssl where pid = pg_backend_pid()";
const options = JSON.parse(process.argv[3], (key, value) => (key === "checkServerIdentity" ? () => undefined : value));

const CLIENTS = {
  async pg() {
    const client = new (await import("pg")).default.Client(options);
    await client.connect();
    return Object.values((await client.query(QUERY)).rows[0]);
  },
  async postgres() {
    const sql = (await import("postgres")).default({ ...options, fetch_types: false });
    return Object.values((await sql.unsafe(QUERY))[0]);
  },
  async ioredis() {
    const client = new (await import("ioredis")).default({ ...options, retryStrategy: null });
    return Promise.race([client.time(), new Promise((_, reject) => client.on("error", reject))]);
  },
  async redis() {
    const client = (await import("redis")).createClient({ socket: { ...options, reconnectStrategy: false } });
    return (await client.on("error", () => {}).connect()).time();
  },
};

const words = await CLIENTS[process.argv[2]]().then(
  (row) => ["ok", ...row],
  (error) => ["failed", error.code, error.message],
);
process.stdout.write(`${words.join(" ")}\n`, () => process.exit());
