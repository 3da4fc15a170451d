import type { Quoting } from "../../../wire/postgres/copy-rows.ts";
import { type Token, tokensOf } from "../../../wire/postgres/sql-tokens.ts";
import { type Action, actionOf } from "./actions.ts";

/** One statement of a query, as far as its words tell what it does. */
export interface Statement {
  readonly text: string;
  /** Its first word, such as `INSERT`. After `WITH`, the word that writes, or else `SELECT`. */
  readonly command: string;
  /** The first table that it names. */
  readonly table: string | undefined;
  readonly action: Action;
  /** Set for a COPY. */
  readonly copy?: Copy | undefined;
}

export interface Copy {
  readonly isFromProgram: boolean;
  /** Undefined for the text and binary formats. */
  readonly csv: Quoting | undefined;
  /** The byte between two fields, unless the data is binary. */
  readonly delimiter: number;
  /** Where the statement lists them. */
  readonly columns: readonly string[];
}

/** What is kept of a statement that may have millions of tokens. */
export interface Outline {
  readonly text: string;
  readonly first: readonly Token[];
  /** The word by which a statement that may only read does write, such as `insert` after `WITH`, or `nextval`. */
  readonly writingWord: string | undefined;
}

const FIRST_TOKENS = 1000;
const [TAB, QUOTE, COMMA] = [0x09, 0x22, 0x2c];
const ESCAPED_LETTERS: Readonly<Record<string, string>> = { b: "\b", f: "\f", t: "\t" };
const CHANGES_ROWS = new Set(["insert", "update", "delete", "merge"]);
const BEFORE_A_STATEMENT = new Set(["(", ")", "analyze", "verbose"]);
const WRITING_FUNCTION = /^(?:nextval|setval|pg_notify|lo_(?:creat|create|from_bytea|import|put|unlink))$/;
const BEFORE_A_TABLE = new Set(["from", "into", "update", "table", "truncate", "copy", "lock"]);
const BEFORE_ITS_NAME = new Set(["table", "only", "if", "not", "exists"]);

const [MOST_REMEMBERED, LONGEST_REMEMBERED] = [1000, 8192];
const remembered = new Map<string, readonly Statement[]>();

/** None for a query that is empty. */
export function statementsOf(sql: string): readonly Statement[] {
  const known = remembered.get(sql);
  if (known) return known;
  const statements = Array.from(outlinesOf(sql), statementOf);
  if (remembered.size === MOST_REMEMBERED) remembered.clear();
  if (sql.length <= LONGEST_REMEMBERED) remembered.set(sql, statements);
  return statements;
}

/** A semicolon ends no statement inside a rule's parentheses, or inside a function's `BEGIN ATOMIC`. */
function* outlinesOf(sql: string): Generator<Outline> {
  let first: Token[] = [];
  let [previous, end, depth, blocks] = ["", 0, 0, 0];
  let writingWord: string | undefined;
  const outline = (): Outline => ({ text: sql.slice(first[0]?.start, end), first, writingWord });
  for (const token of tokensOf(sql)) {
    const word = bare(token);
    if (word === ";" && depth <= 0 && blocks <= 0) {
      if (first.length > 0) yield outline();
      [first, previous, depth, writingWord] = [[], "", 0, undefined];
      continue;
    }
    if (word === "(" || word === ")") depth += word === "(" ? 1 : -1;
    else if ((word === "atomic" && previous === "begin") || (word === "case" && blocks > 0)) blocks++;
    else if (word === "end" && blocks > 0) blocks--;
    else if ((CHANGES_ROWS.has(word) && BEFORE_A_STATEMENT.has(previous)) || word === "into") writingWord ??= word;
    if (word === "(" && WRITING_FUNCTION.test(previous)) writingWord ??= previous;
    if (first.length < FIRST_TOKENS) first.push(token);
    [previous, end] = [word, token.end];
  }
  if (first.length > 0) yield outline();
}

/** A keyword or a sign. Empty for what only looks like one, as a string may. */
export function bare(token: Token | undefined): string {
  return token?.kind === "word" || token?.kind === "sign" ? token.text : "";
}

function statementOf(outline: Outline): Statement {
  const { text, first, writingWord = "" } = outline;
  const opening = first.find(({ kind }) => kind === "word")?.text ?? "";
  const verb = opening !== "with" ? opening : CHANGES_ROWS.has(writingWord) ? writingWord : "select";
  const [table, copy] = [tableIn(first), verb === "copy" ? copyOf(first) : undefined];
  const action = actionOf(outline, verb, table, copy);
  const isOnRows = ["read", "write", "define", "housekeeping"].includes(action.kind);
  return { text, command: verb.toUpperCase().slice(0, 20), table: isOnRows ? table : undefined, action, copy };
}

function tableIn(tokens: readonly Token[]): string | undefined {
  const isName = (token: Token | undefined): boolean => token?.kind === "word" || token?.kind === "name";
  const calls: string[] = [];
  for (let at = 0; at < tokens.length; at++) {
    const word = bare(tokens[at]);
    if (word === "(") calls.push(bare(tokens[at - 1]));
    else if (word === ")") calls.pop();
    // These functions have a FROM among their arguments.
    if (!BEFORE_A_TABLE.has(word) || /^(?:extract|substring|trim|overlay)$/.test(calls.at(-1) ?? "")) continue;
    let name = at + 1;
    while (BEFORE_ITS_NAME.has(bare(tokens[name]))) name++;
    if (!isName(tokens[name]) || bare(tokens[at - 1]) === "for") continue;
    const isQualified = bare(tokens[name + 1]) === "." && isName(tokens[name + 2]);
    return (isQualified ? `${tokens[name]?.text}.${tokens[name + 2]?.text}` : tokens[name]?.text)?.slice(0, 127);
  }
  return undefined;
}

function copyOf(tokens: readonly Token[]): Copy {
  const words = tokens.map(bare);
  const end = words.findIndex((word, at) => /^std(?:in|out)$/.test(word) && /^(?:from|to)$/.test(words[at - 1] ?? ""));
  const start = words.slice(0, end).indexOf("(");
  const options = tokens.slice(end);
  const isCsv = options.some(({ text }) => text.toLowerCase() === "csv");
  const quote = signAfter(/^quote$/, options) ?? QUOTE;
  return {
    isFromProgram: words[end - 1] === "from",
    csv: isCsv ? { quote, escape: signAfter(/^escape$/, options) ?? quote } : undefined,
    delimiter: signAfter(/^delimiters?$/, options) ?? (isCsv ? COMMA : TAB),
    columns: start < 0 ? [] : columnsIn(tokens.slice(start + 1, end)),
  };
}

/** The byte that an option gives, as in `DELIMITER ';'` or `QUOTE AS E'\x01'`. */
function signAfter(option: RegExp, options: readonly Token[]): number | undefined {
  const tokens = options.filter((token) => bare(token) !== "as");
  const text = tokens.find(({ kind }, at) => kind === "string" && option.test(tokens[at - 1]?.text ?? ""))?.text;
  if (text === undefined || text.length === 1) return text?.charCodeAt(0);
  // A token keeps its escapes as written.
  const [, octal, hex, letter = ""] = /^\\(?:([0-7]+)|[xuU]([\da-f]+)|(.))$/is.exec(text) ?? [];
  if (octal ?? hex) return Number(octal ? `0o${octal}` : `0x${hex}`);
  return (ESCAPED_LETTERS[letter] ?? letter).codePointAt(0);
}

/** The last word of each item, in a list of columns or in a SELECT's. None where a `*` hides how many there are. */
function columnsIn(tokens: readonly Token[]): string[] {
  const columns = [""];
  let depth = 0;
  for (const token of tokens) {
    const word = bare(token);
    if (depth === 0 && (word === ")" || word === "from")) break;
    if (word === "(" || word === "[") depth++;
    else if (word === ")" || word === "]") depth--;
    else if (depth === 0 && word === ",") columns.push("");
    else if (depth === 0) columns[columns.length - 1] = token.text;
  }
  return columns.includes("*") ? [] : columns;
}
