// Speaks the protocol message by message, and prints all that it gets. It needs a server that asks for no password.
import { once } from "node:events";
import { connect } from "node:net";

const [port, scenario] = process.argv.slice(2);
const int16 = (number) => Buffer.of(number >> 8, number);
const int32 = (number) => Buffer.of(number >> 24, number >> 16, number >> 8, number);
const joined = (fields) => Buffer.concat(fields.map((field) => Buffer.from(field)));
const sized = (body) => joined([int32(body.length + 4), body]);
const message = (type, ...fields) => joined([type, sized(joined(fields))]);

const query = (sql) => message("Q", `${sql}\0`);
const parse = (name, sql) => message("P", `${name}\0${sql}\0`, int16(0));
const bind = (portal, name, ...values) =>
  message(
    "B",
    `${portal}\0${name}\0`,
    int16(0),
    int16(values.length),
    ...values.flatMap((value) => [int32(value.length), value]),
    int16(0),
  );
const describe = (target) => message("D", `${target}\0`);
const execute = (portal, rows = 0) => message("E", `${portal}\0`, int32(rows));
const run = (sql) => [parse("", sql), bind("", ""), execute("")];
const [sync, flush] = [message("S"), message("H")];

const socket = connect(Number(port), "127.0.0.1").setNoDelay(true);
let input = Buffer.alloc(0);
socket.on("data", (bytes) => {
  input = Buffer.concat([input, bytes]);
});

/** Sends the messages, and reads up to one of the type `last`. */
async function ask(last, ...messages) {
  const bytes = Buffer.concat(messages);
  // Each write is waited for, so that messages mostly arrive in pieces.
  for (let at = 0; at < bytes.length; at += 7)
    await new Promise((resolve) => socket.write(bytes.subarray(at, at + 7), resolve));
  const got = [];
  while (got.at(-1)?.[0] !== last) {
    while (input.length < 5 || input.length <= input.readInt32BE(1)) await once(socket, "data");
    got.push(input.toString("latin1", 0, input.readInt32BE(1) + 1));
    input = input.subarray(got.at(-1).length);
  }
  return got;
}
const show = async (...args) => console.log(JSON.stringify(await ask(...args)));

await ask(
  "Z",
  sized(
    joined([
      int32(3 << 16),
      `user\0agent\0database\0postgres\0${scenario === "replication" ? "replication\0database\0" : ""}\0`,
    ]),
  ),
);
await show("Z", query("select 7"));
if (scenario === "unknown") await show("E", message("?", "what"));
else if (scenario === "flow") {
  await show("Z", query("create temp table t (n int unique deferrable initially deferred)"));
  await show("T", parse("s", "select generate_series(1, $1::int) n"), describe("Ss"), flush);
  await show("s", bind("one", "s", "3"), bind("two", "s", "2"), describe("Pone"), execute("one", 2), flush);
  await show("C", execute("two", 5), flush);
  await show("Z", execute("one", 2), message("C", "Pone\0"), sync);
  // A name that is taken, an error that only the Sync brings, and a pipeline that an error cuts short.
  await show("Z", parse("s", "select 'another'"), sync);
  await show("Z", bind("", "s", "1"), execute(""), sync);
  await show("C", ...run("insert into t values (1), (1)"), flush);
  await show("Z", sync);
  await show(
    "Z",
    parse("", "select 1/0 from t, nowhere"),
    flush,
    ...run("insert into t values (2)"),
    query("select 9"),
    sync,
  );
  await show("G", ...run("copy t from stdin"), sync);
  await show("Z", message("d", "3\n3"), message("d", "\n"), message("c"), sync);
  await show("Z", query("begin; select count(*) from t; select 1/0; commit"));
  await show("Z", ...run("rollback and chain"), sync);
  await show("Z", query(";"));
  await show("Z", query("commit"));
}
socket.end(message("X"));
