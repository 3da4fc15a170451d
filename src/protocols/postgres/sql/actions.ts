import type { Token } from "../../../wire/postgres/sql-tokens.ts";
import type { Copy, Outline } from "./statements.ts";

/** What a statement does to the database and to its session. */
export type Action =
  | { readonly kind: "read" }
  /** Changes rows. */
  | { readonly kind: "write" }
  /** Changes the schema, or does something else that lasts. */
  | { readonly kind: "define" }
  /** Runs code that we can't see, and so may write. */
  | { readonly kind: "run" }
  | { readonly kind: "begin" }
  | { readonly kind: "commit" | "rollback"; readonly chains: boolean }
  /** Has an effect within its transaction: a savepoint, a cursor, a lock or `SET LOCAL`. */
  | { readonly kind: "local" }
  | { readonly kind: "back-to-savepoint" }
  /** Without a value, the setting is reset. A number stands for a parameter. */
  | { readonly kind: "set"; readonly name: string | number; readonly value?: string | number | undefined }
  | { readonly kind: "reset-all" | "discard-all" }
  | { readonly kind: "prepare" }
  /** Without a name, all of them. */
  | { readonly kind: "deallocate" | "unlisten"; readonly name: string | undefined }
  | { readonly kind: "listen"; readonly name: string }
  /** What drivers and pools ask for their own sake, more or less often as connections are used again. */
  | { readonly kind: "housekeeping" };

const READS = new Set(["select", "values", "table", "show", "explain"]);
const WRITES = new Set(["insert", "update", "delete", "merge", "call", "notify"]);
const LOCALS = new Set(["savepoint", "release", "declare", "fetch", "move", "close", "lock"]);

const HOUSEKEEPING = new RegExp(
  `^(?:${[
    // asyncpg looks types up with JIT compilation off, and its pool resets each connection that it gets back.
    String.raw`with recursive typeinfo_tree \(.*`,
    String.raw`select current_setting \( 'jit' \) as cur , set_config \( 'jit' , 'off' , false \) as new`,
    String.raw`select set_config \( 'jit' , \$1 , false \)`,
    String.raw`select pg_advisory_unlock_all \( \)|close all`,
    // A client with several hosts asks each whether it is the primary.
    String.raw`show transaction_read_only|select pg_catalog \. pg_is_in_recovery \( \)`,
  ].join("|")})$`,
  "s",
);
const SET_CONFIG = /^select (?:pg_catalog \. )?set_config \( (?:'[^']*'|\$\d+) , (?:'.*'|\$\d+) , (?:false|true) \)$/s;
/** A statement that is one call of a function, other than a built-in one that only reads. */
const RUNS_FUNCTION =
  /^select (?:\* from )?(?!pg_|current_|json|to_|array|(?:now|count|sum|min|max|avg|exists|coalesce|cast|version|random|generate_series|unnest|lower|upper|length) )(?:\w+ \. )?\w+ \((?!.* from )/s;
/** Settings that SET spells in words. */
const SPELLED_SETTINGS: readonly (readonly [words: string, name: string])[] = [
  ["time zone", "timezone"],
  ["session authorization", "session_authorization"],
  ["session characteristics as transaction isolation level", "default_transaction_isolation"],
  ["session characteristics as transaction", "default_transaction_mode"],
  ["names", "client_encoding"],
  ["schema", "search_path"],
];

export function actionOf({ first, writingWord }: Outline, verb: string, table?: string, copy?: Copy): Action {
  const words = first.map(spelled).join(" ");
  const last = first.at(-1);
  const name = last?.kind === "name" || !/^(?:all|\*)$/.test(last?.text ?? "") ? last?.text : undefined;
  if (HOUSEKEEPING.test(words) && !writingWord) return { kind: "housekeeping" };
  if (WRITES.has(verb)) return { kind: "write" };
  if (READS.has(verb)) return writingWord ? { kind: "write" } : readingAction(first, words, table);
  if (LOCALS.has(verb) || /^set (?:local|transaction|constraints) /.test(words)) return { kind: "local" };
  if (verb === "begin" || verb === "start") return { kind: "begin" };
  if (/^rollback (?:\w+ )?to /.test(words)) return { kind: "back-to-savepoint" };
  if (/^(?:commit|end|rollback|abort)(?! prepared)|^prepare transaction '/.test(words))
    return { kind: /^(?:rollback|abort)/.test(verb) ? "rollback" : "commit", chains: words.endsWith(" and chain") };
  if (words === "reset all" || words === "discard all") return { kind: verb === "reset" ? "reset-all" : "discard-all" };
  if (verb === "set" || verb === "reset") return settingAction(first.slice(1));
  if (verb === "deallocate" || verb === "unlisten") return { kind: verb, name };
  if (verb === "listen") return { kind: verb, name: last?.text ?? "" };
  if (verb === "prepare") return { kind: verb };
  if (copy) return { kind: writingWord || /^copy [^(](?!.* to (?:stdout|'))/s.test(words) ? "write" : "read" };
  return { kind: verb === "execute" || verb === "do" ? "run" : "define" };
}

function readingAction(tokens: readonly Token[], words: string, table: string | undefined): Action {
  if (isTypeCatalog(table)) return { kind: "housekeeping" };
  const [name, value, ...more] = tokens.filter(({ kind }) => kind === "string" || kind === "parameter");
  if (!name || !value || more.length > 0 || !SET_CONFIG.test(words))
    return { kind: RUNS_FUNCTION.test(words) ? "run" : "read" };
  if (words.endsWith(" true )")) return { kind: "local" };
  const given = ({ kind, text }: Token): string | number => (kind === "string" ? text : Number(text.slice(1)));
  return { kind: "set", name: given(name), value: given(value) };
}

export function isTypeCatalog(table: string | undefined): boolean {
  return table === "pg_type" || table === "pg_catalog.pg_type";
}

function settingAction(afterVerb: readonly Token[]): Action {
  const isSession =
    afterVerb[0]?.text === "session" && !/^(?:authorization|characteristics)$/.test(afterVerb[1]?.text ?? "");
  const tokens = afterVerb.slice(Number(isSession));
  const start = `${tokens.map(spelled).join(" ")} `;
  const [words, known] = SPELLED_SETTINGS.find(([candidate]) => start.startsWith(`${candidate} `)) ?? [];
  let length = words?.split(" ").length ?? 1;
  while (tokens[length]?.text === ".") length += 2;
  const written = tokens.slice(0, length).map(({ text }) => text);
  const rest = tokens.slice(length).map(({ kind, text }) => (kind === "sign" ? `\0${text}\0` : text));
  const value = rest
    .join(" ")
    .replace(/^(?:to|\0=\0) /, "")
    .replace(/ ?\0(.)\0 ?/g, "$1");
  const isReset = rest.length === 0 || (value === "default" && tokens.at(-1)?.kind === "word");
  return { kind: "set", name: known ?? written.join(""), value: isReset ? undefined : value };
}

function spelled({ kind, text }: Token): string {
  return kind === "string" ? `'${text.slice(0, 200)}'` : kind === "name" ? `"${text}"` : text;
}

/** Whether a real database may be different once the statement has run. */
export function mayWrite({ kind }: Action): boolean {
  return kind === "write" || kind === "define" || kind === "run";
}
