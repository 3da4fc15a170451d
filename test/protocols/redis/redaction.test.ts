import { describe, expect, test } from "bun:test";
import fc from "fast-check";
import { headFor } from "../../../src/protocols/redis/head.ts";
import { chunkedSizes, unchunker } from "../../../src/wire/redis/chunked-strings.ts";
import { encodeBlob, encodeCommand, parseValues } from "../../../src/wire/redis/values.ts";
import { logged, redactorOf } from "../../redact/logged.ts";
import { anyPlace, fuzzSettings } from "../../support/fuzz.ts";

const KEY = "Qx7Lm2Pz9Rt4Vb6Nc8Kd";
const HASH = "9f".repeat(32);
const resp = (...commands: string[]) => commands.map((command) => encodeCommand(command.split(" "))).join("");
const inPieces = (text: string, size: number) => text.match(new RegExp(`.{1,${size}}`, "gs")) ?? [];
const stringsOf = ({ text, items }) => (items ? items.flatMap(stringsOf) : [text]);

/** What the file gets of each side. The sides are lists of pieces. */
function kept(request: string[], response: string[], { redactor = redactorOf({ API_KEY: KEY }), isWhole = true } = {}) {
  const log = logged(redactor);
  log.add({ kind: "open", call: 1, ...headFor("cache:6379", { command: "X", database: "0", resp: "2" }) });
  for (const [side, pieces] of Object.entries({ request, response })) {
    log.send(
      pieces.map((piece) => Buffer.from(piece, "latin1")),
      side,
    );
    if (isWhole || side === "request") log.end(side);
    else log.add({ kind: "failure", call: 1, side, reason: "closed", message: "closed" });
  }
  expect(log.warnings).toEqual([]);
  return ["request", "response"].map((wanted) =>
    log
      .data()
      .filter(({ side }) => side === wanted)
      .map(({ bytes }) => bytes.toString("latin1")),
  );
}

describe.each([1, 9999])("in pieces of %d bytes", (size) => {
  function words(request: string, response = "+OK\r\n", options = {}) {
    const sides = kept(inPieces(request, size), inPieces(response, size), options);
    return sides.map((pieces) => parseValues(pieces.join("")).flatMap(stringsOf).join(" "));
  }

  test.each([
    "AUTH pw",
    "auth ada pw",
    "HELLO 3 AUTH ada pw SETNAME me",
    "HELLO 3 auth pw",
    "ACL SETUSER ada on >pw <pw #pw !pw ~*",
    "CONFIG SET maxmemory 1 requirepass pw masterauth pw",
    "SENTINEL SET main auth-pass pw",
    "MIGRATE host 6379 key 0 10 AUTH pw",
    "MIGRATE host 6379 key 0 10 COPY AUTH2 ada pw KEYS a",
    "HSET user:7 name ada password pw",
    "HSETEX user:7 EX 60 FIELDS 2 name ada password pw",
    "MSETEX 2 name ada user:7:access_token pw NX EX 60",
    "SETEX oauth:7:refresh_token 60 pw",
  ])("%s loses its passwords, and nothing else", (command) => {
    expect(words(resp(command))[0]).toBe(command.replaceAll("pw", "REDACTED"));
  });

  test.each([
    "SET auth on",
    "HSET user:7 password",
    "RPUSH fields password name",
    "SET usage:api_key 17",
    "GET password",
  ])("%s stays", (command) => {
    expect(words(resp(command))[0]).toBe(command);
  });

  test("the OK of a SET stays, whatever its key is called", () => {
    expect(words(resp("SET user:access_token new"))[1]).toBe("OK");
    expect(words(resp("MULTI", "SET user:access_token new", "EXEC"), "*1\r\n+OK\r\n")[1]).toBe("OK");
  });

  test("the names that HRANDFIELD gives without their values stay", () => {
    const reply = `*2\r\n${encodeBlob("password")}${encodeBlob("age")}`;
    expect(words(resp("HRANDFIELD user:7 2"), reply)[1]).toBe("password age");
  });

  test("JSON in a line of MONITOR loses its password, and keeps its escapes", () => {
    const line = (password) => String.raw`1.1 [0 lua] "set" "u\\" "{\"a\":\"\xff\\\"\",\"password\":\"${password}\"}"`;
    expect(words(resp("MONITOR"), `+OK\r\n+${line(String.raw`p\\\"w\\\\`)}\r\n`)[1]).toBe(`OK ${line("REDACTED")}`);
  });

  test("a queued GET's QUEUED stays, whatever its key is called", () => {
    expect(words(resp("GET user:access_token"), "+QUEUED\r\n")[1]).toBe("QUEUED");
  });

  test("each reply in an EXEC is judged by the names in its own command", () => {
    const queued = ["INCR n", "HGET u name", "HMGET u name password", "HGETALL u", "GET u:access_token", "GET u"];
    const [ada, pw] = [encodeBlob("ada"), encodeBlob("pw")];
    const reply = `*6\r\n:1\r\n${ada}*2\r\n${ada}${pw}%1\r\n${encodeBlob("password")}${pw}${pw}${ada}`;
    expect(words(resp("WATCH u", "MULTI", ...queued, "EXEC"), reply)[1]).toBe(
      "1 ada ada REDACTED password REDACTED REDACTED ada",
    );
  });

  test("a transaction's passwords are out of its EXEC too", () => {
    const reply = `*1\r\n*2\r\n${encodeBlob("requirepass")}${encodeBlob("pw")}`;
    expect(words(resp("MULTI", "CONFIG SET masterauth pw", "CONFIG GET *", "EXEC"), reply)).toEqual([
      "MULTI CONFIG SET masterauth REDACTED CONFIG GET * EXEC",
      "requirepass REDACTED",
    ]);
  });

  test.each([
    [
      "HELLO 3 AUTH ada long-one",
      "-ERR unknown command 'HELLO', with args beginning with: '3' 'AUTH' 'ada' 'long-' ",
      "long-",
    ],
    ["ACL SETUSER ada <pw", "-ERR Error in ACL SETUSER modifier '<pw': The password does not exist", "pw"],
    ["ACL LIST", `*1\r\n$78\r\nuser ada on #${HASH} `, HASH],
    ["ACL GENPASS", `$64\r\n${HASH}`, HASH],
    ["HGETALL user:7", "*2\r\n$8\r\npassword\r\n$2\r\npw", "pw"],
    ["HRANDFIELD user:7 1 WITHVALUES", "*2\r\n$8\r\npassword\r\n$2\r\npw", "pw"],
    ["HRANDFIELD user:7 -1 withvalues", "*1\r\n*2\r\n$8\r\npassword\r\n$2\r\npw", "pw"],
    ["MONITOR", '+OK\r\n+1700000000.1 [0 lua] "hset" "u" "name" "a\\"b" "password" "pw"', "pw"],
    ["MONITOR", '+OK\r\n+1700000000.1 [0 lua] "SET" "user:access_token" "abc123"', "abc123"],
    ["HMGET user:7 age password", "*2\r\n$-1\r\n$2\r\npw", "pw"],
    ["HGETDEL user:7 FIELDS 2 age password", "*2\r\n$-1\r\n$2\r\npw", "pw"],
    ["HGETEX user:7 EX 60 FIELDS 1 password", "*1\r\n$2\r\npw", "pw"],
    ["SET user:access_token new GET", "$6\r\nabc123", "abc123"],
    ["GET user:access_token", "$6\r\nabc123", "abc123"],
  ])("the reply to %s doesn't give a secret away", (command, reply, secret) => {
    const [, response] = words(resp(command), `${reply}\r\n`);
    expect(response).not.toContain(secret);
    expect(response).toMatch(/REDACTED|5ec2e7ed/);
  });

  test("an error's own words don't show a short password by where they are replaced", () => {
    expect(words(resp("AUTH word"), "-WRONGPASS invalid username-password pair\r\n")[1]).toBe(
      "WRONGPASS invalid username-password pair",
    );
  });

  test("a pattern for digits leaves sizes and integers alone", () => {
    const redactor = redactorOf({}, [/\d\d+/g]);
    expect(words(resp("SET card-number 4242"), ":4242\r\n", { redactor })).toEqual([
      "SET card-number REDACTED-4-",
      "4242",
    ]);
  });
});

test("a string of any size loses a secret wherever that and the cuts fall, and replays with its new size", () => {
  const sizes = fc.constantFrom(0, 10, 262_100, 262_144, 400_000);
  const property = fc.property(
    sizes,
    sizes,
    fc.array(fc.integer({ min: -30, max: 30 })),
    anyPlace,
    (before, after, near, far) => {
      const text = `${"x".repeat(before)} ${KEY} ${"\xff".repeat(after)}`;
      const reply = `*2\r\n${encodeBlob(text)}:7\r\n`;
      const edges = [0, far % reply.length, ...near.map((offset) => Math.max(0, before + 20 + offset))].sort(
        (a, b) => a - b,
      );
      const [, stored] = kept(
        [resp("MGET a b")],
        edges.map((start, index) => reply.slice(start, edges[index + 1])).filter(Boolean),
      );
      const placeholder = redactorOf({ API_KEY: KEY }).text(KEY);
      const expected = `*2\r\n${encodeBlob(text.replace(KEY, placeholder))}:7\r\n`;
      expect(stored.map(unchunker(chunkedSizes(stored))).join("") === expected).toBe(true);
      expect(kept([resp("MGET a b")], stored)[1].join("")).not.toContain(KEY);
    },
  );
  fc.assert(property, fuzzSettings(1, 60));
});

test.each([100, 300_000])("a string of %d bytes that is cut short loses its secret, and stays unfinished", (size) => {
  const [, stored] = kept([resp("GET a")], [`$${size}\r\nkey ${KEY} and`], { isWhole: false });
  const [{ text, size: announced }] = parseValues(stored.map(unchunker(chunkedSizes(stored))).join(""));
  expect(text).toMatch(/^key \w*REDACTED\w* and$/);
  expect(announced).toBeGreaterThan(text.length);
});

test.each([
  [["redis-cli", "-a", "pw", "GET", "k"], "redis-cli -a REDACTED GET k"],
  [["/bin/redis-server", "--requirepass", "pw"], "/bin/redis-server --requirepass REDACTED"],
  [
    ["sh", "-c", "ls -a pw; redis-cli --pass 'p w' -a $PW | wc -a pw"],
    "sh -c ls -a pw; redis-cli --pass 'REDACTED' -a $PW | wc -a pw",
  ],
])("the command line %j loses Redis's password", (command, safe) => {
  expect(redactorOf().command(command).join(" ")).toBe(safe);
});
