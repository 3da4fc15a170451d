import { redactionFor } from "../../src/protocols/protocols.ts";
import { loadChecksums } from "../../src/redact/checksums.ts";
import { KnownSecrets } from "../../src/redact/known-secrets.ts";
import { RedactingLog } from "../../src/redact/redacting-log.ts";
import { Redactor } from "../../src/redact/redactor.ts";
import { codecs } from "../../src/runtime/codecs.ts";

await loadChecksums();

export function redactorOf(variables = {}, patterns = []) {
  const secrets = new KnownSecrets();
  for (const [name, value] of Object.entries(variables)) secrets.addVariable(name, value);
  return new Redactor({ secrets, patterns, codecs });
}

/** A redacting log, and what has got through it. */
export function logged(redactor) {
  const [events, warnings] = [[], []];
  const target = { now: () => 0, append: (event) => events.push(event), flush() {} };
  const log = new RedactingLog(target, redactor, redactionFor, (warning) => warnings.push(warning));
  let time = 0;
  const add = (event) => log.append({ time: ++time, ...event });
  return {
    events,
    warnings,
    add,
    open(headers = []) {
      add({ kind: "request", call: 1, method: "POST", url: "https://api.test/", version: "1.1", headers });
      add({ kind: "response", call: 1, status: 200, reason: "OK", version: "1.1", headers });
    },
    send(chunks, side = "response") {
      for (const chunk of chunks) add({ kind: "data", call: 1, side, bytes: Buffer.from(chunk) });
    },
    end: (side = "response") => add({ kind: "end", call: 1, side }),
    data: () =>
      events.filter(({ kind }) => kind === "data").map((event) => ({ ...event, bytes: Buffer.from(event.bytes) })),
    body: () => Buffer.concat(events.flatMap(({ bytes }) => bytes ?? [])),
  };
}
