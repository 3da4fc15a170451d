// The log and the matcher both use these, so that a live request is redacted just as the recorded one was.
import { concatBytes, decodeLatin1, encodeLatin1 } from "../../../model/bytes.ts";
import type { Header } from "../../../model/http.ts";
import { FieldReader, sized } from "../../../wire/postgres/fields.ts";
import { int32At } from "../../../wire/postgres/messages.ts";
import { UNKNOWN_BINARY } from "../../../wire/postgres/rows.ts";
import { converted } from "../../../wire/postgres/values.ts";
import { SETTING } from "../head.ts";
import { parameterForm, type Request, sqlOf } from "../request.ts";
import type { Copy } from "../sql/statements.ts";
import { namedValues } from "./named-values.ts";
import { isFixedScalar, type Redact, redactNamed, redactValue } from "./values.ts";

const BACKSLASH = 0x5c;
/** A function's body or a DO block is a string with SQL in it. */
const MOST_NESTING = 2;
/** In a connection string, as `CREATE SUBSCRIPTION` and dblink take it. */
const CONNECTION_PASSWORD = /(?<=(?:^|\s)password ?= ?)(?:'[^']*'|[^\s']+)/g;
const IS_CONNECTION_STRING = /(?:^|\s)(?:host|hostaddr|dbname|user) ?=/;
/** Only a query with one of these words is searched word by word. */
const MAY_NAME_A_SECRET = /pass|key|token|secret|authorization|assertion|verifier|''/i;
/** These hold our own words and numbers. */
const OUR_HEADERS = new Set(["call", "connection", "transaction", "routine", "fetch", "tls", "alias"]);

function redactText(text: string, redact: Redact): string {
  const bytes = encodeLatin1(text);
  const redacted = redact(bytes);
  return redacted === bytes ? text : decodeLatin1(redacted);
}

export function redactHeaders(headers: readonly Header[], redact: Redact): Header[] {
  return headers.map(([name, value]) => {
    if (OUR_HEADERS.has(name)) return [name, value];
    return [name, redactText(value, name.startsWith(SETTING) ? redactNamed(name, redact) : redact)];
  });
}

/** `names` is told what each parameter is given for. The SQL is one character a byte. */
function redactStrings(sql: string, redact: Redact, names: Map<number, string>, nesting = 0): string {
  let [result, copied] = ["", 0];
  for (const [{ kind, text, start, end }, name] of MAY_NAME_A_SECRET.test(sql) ? namedValues(sql) : []) {
    const own = redactNamed(name, redact);
    if (kind === "parameter") {
      if (own !== redact && name) names.set(Number(text.slice(1)) - 1, name);
      continue;
    }
    // A known secret that has a quote in it is found only once that is no longer doubled.
    let safe = own !== redact || text.includes("'") ? redactText(text, own) : text;
    if (IS_CONNECTION_STRING.test(safe))
      safe = safe.replace(CONNECTION_PASSWORD, (password) => redactText(password, redactNamed("password", redact)));
    if (nesting < MOST_NESTING && safe.includes("'")) safe = redactStrings(safe, redact, new Map(), nesting + 1);
    if (safe === text) continue;
    const [opening = "'", dollars] = /^(?:[Ee]?'|(\$[^$]*\$))/.exec(sql.slice(start, end)) ?? [];
    result += sql.slice(copied, start) + opening + (dollars ? safe + dollars : `${safe.replaceAll("'", "''")}'`);
    copied = end;
  }
  return result + sql.slice(copied);
}

/** The same object if nothing was replaced. */
export function redactRequest(request: Request, redact: Redact): Request {
  const names = new Map<number, string>();
  const written = MAY_NAME_A_SECRET.test(sqlOf(request)) ? decodeLatin1(request.sql) : "";
  const searched = redactStrings(written, redact, names);
  const sql = redact(searched === written ? request.sql : encodeLatin1(searched));
  const given = request.functionCall ?? request.binding;
  const formats: number[] = [];
  const values = given?.values.map((value, index) => {
    const [form, own] = [parameterForm(request, index), redactNamed(names.get(index), redact)];
    // A number's placeholder can only be written as text.
    const text = value && isFixedScalar(form) ? converted(value, form) : undefined;
    const redacted = text ? own(text) : redactValue(value, form, own);
    formats.push(Number(form.isBinary && (!text || redacted === text)));
    return redacted === text ? value : redacted;
  });
  if (!values?.some((value, index) => value !== given?.values[index]))
    return sql === request.sql ? request : { ...request, sql };
  const { binding, functionCall } = request;
  return {
    ...request,
    sql,
    binding: binding && { ...binding, formats, values },
    functionCall: functionCall && { ...functionCall, formats, values },
  };
}

/** Finds each field of a row, with the delimiter after it. In a field, a delimiter is quoted in CSV, and escaped in text. */
function fieldPattern({ csv, delimiter }: Copy): RegExp {
  const [sign, opener, escaper] = [delimiter, csv?.quote ?? BACKSLASH, csv?.escape ?? BACKSLASH].map(
    (byte) => `\\u${byte.toString(16).padStart(4, "0")}`,
  );
  const [plain, quoted] = [`[^${sign}${opener}\\r\\n]*`, `[^${opener}${escaper}]*`];
  // Each may be cut short, so that no byte stops a field early and shifts the columns behind it.
  const inQuotes = opener === escaper ? `(?:${quoted}${opener})?` : `${quoted}(?:${escaper}.${quoted})*${opener}?`;
  return new RegExp(`(${plain}(?:${opener}${csv ? inQuotes : ".?"}${plain})*)(${sign}?)`, "gs");
}

/** Gives the function for one row of a COPY's data. */
export function copyRowRedactor(
  copy: Copy | undefined,
): (row: Uint8Array, isBinary: boolean, redact: Redact) => Uint8Array {
  const columns = copy?.columns ?? [];
  const plain: Redact = (text) => text;
  const hasNames = columns.some((name) => redactNamed(name, plain) !== plain);
  const fields = copy && hasNames ? fieldPattern(copy) : undefined;
  return (row, isBinary, redact) => {
    if (isBinary) return redactTuple(row, columns, redact);
    if (!fields) return redact(row);
    let index = 0;
    const written = decodeLatin1(row);
    const named = written.replace(fields, (whole, field: string, delimiter: string) => {
      const own = redactNamed(columns[index++], redact);
      return own === redact || field === "" || field === "\\N" ? whole : redactText(field, own) + delimiter;
    });
    return redact(named === written ? row : encodeLatin1(named));
  };
}

/** The header, the closing mark and a row that was cut short aren't tuples, and are searched as they stand. */
function redactTuple(row: Uint8Array, columns: readonly string[], redact: Redact): Uint8Array {
  const fields = new FieldReader(row);
  const values = int32At(row, 0) >> 16 > 0 ? fields.list(() => fields.value()) : [];
  if (!fields.isWhole) return redact(row);
  const redacted = values.map((value, index) =>
    redactValue(value, UNKNOWN_BINARY, redactNamed(columns[index], redact)),
  );
  if (redacted.every((value, index) => value === values[index])) return row;
  return concatBytes([row.subarray(0, 2), ...redacted.map(sized)]);
}
