import { type Token, tokensOf } from "../../../wire/postgres/sql-tokens.ts";
import { bare } from "../sql/statements.ts";

const LOOK_BEHIND = 6;
const JOINS = new Set(["=", "to", "<", ">", "!"]);
/** Each item of a list after one of these is compared with, or given for, the same name. */
const BEFORE_A_LIST = new Set(["in", "any", "array"]);
const AFTER_AN_INSERTS_ROWS = new Set([";", "conflict", "returning", "where"]);
/** As many as a table can have. */
const MOST_COLUMNS = 1600;

/** A statement, or what stands between two brackets in it. */
interface List {
  /** How many commas it has had. */
  index: number;
  /** The name of each item in turn. */
  columns?: readonly string[] | undefined;
  /** The name of all its items. */
  readonly name?: string | undefined;
  /** The last word of each item, in case it is a list of columns. */
  readonly words: string[];
  /** It has had a VALUES, so each list directly inside it is a row. */
  hasRows?: boolean;
  /** What the result of its latest CASE is given for. */
  caseName?: string | undefined;
}

/**
 * The strings and parameters of a query, each with the name that it is given for, where the words show one:
 * `PASSWORD 'x'`, `token = $1`, `token IN ($1, $2)`, `password = crypt($1, …)`, `(a, b) = ($1, $2)`,
 * `set_config('app.key', $1, …)`, or its column in an INSERT.
 */
export function* namedValues(sql: string): Generator<readonly [value: Token, name: string | undefined]> {
  const recent: Token[] = [];
  const outer: List[] = [];
  let list: List = { index: 0, words: [] };
  let closed: List | undefined;
  let insert: { readonly depth: number; columns?: readonly string[]; hasSource?: boolean } | undefined;
  const before = (back: number): string => bare(recent.at(-back));
  const given = (): string | undefined => list.columns?.[list.index] ?? list.name;

  // ORMs write many rows as `INSERT … SELECT … FROM (VALUES …)` or `FROM UNNEST(…)`, in the order of the columns.
  function columnsOfNewList(): readonly string[] | undefined {
    if (insert && (list.hasRows || before(1) === "unnest")) return insert.columns;
    const back = before(1) === "row" ? 2 : 1;
    return before(back) === "=" && before(back + 1) === ")" ? closed?.words : undefined;
  }

  for (const token of tokensOf(sql)) {
    const word = bare(token);
    if (token.kind === "string" || token.kind === "parameter") {
      const isResult = before(1) === "then" || before(1) === "else";
      yield [token, given() ?? (isResult ? list.caseName : nameBefore(recent))];
    } else if (word === "(" || word === "[") {
      const name = given() ?? (BEFORE_A_LIST.has(before(1)) ? nameOfList(recent) : undefined);
      const columns = name === undefined ? columnsOfNewList() : undefined;
      outer.push(list);
      list = { index: 0, words: [], name, columns };
    } else if (word === ")" || word === "]") {
      [closed, list] = [list, outer.pop() ?? list];
      if (insert && outer.length < insert.depth) insert = undefined;
      else if (insert?.depth === outer.length && !insert.hasSource) insert.columns ??= closed.words;
    } else if (word === ",") list.index++;
    else if (word === "insert") insert = { depth: outer.length };
    else if (word === "case") list.caseName = nameBefore(recent);
    else if (insert && word === "values") [insert.hasSource, list.hasRows] = [true, true];
    else if (insert && word === "select" && !insert.hasSource)
      [insert.hasSource, list.columns, list.index] = [true, insert.columns, 0];
    else if (word === "from" && insert?.depth === outer.length) list.columns = undefined;
    else if (AFTER_AN_INSERTS_ROWS.has(word) && insert?.depth === outer.length)
      [insert, list.columns, list.hasRows] = [undefined, undefined, false];
    else if (list.index < MOST_COLUMNS && token.kind !== "sign") list.words[list.index] = token.text;
    if (recent.push(token) > LOOK_BEHIND) recent.shift();
  }
}

/** For the list after `token IN`, `token NOT IN`, `token = ANY` or `token = ARRAY`. */
function nameOfList(recent: readonly Token[]): string | undefined {
  return nameBefore(recent.slice(0, bare(recent.at(-2)) === "not" ? -2 : -1));
}

function nameBefore(recent: readonly Token[]): string | undefined {
  let at = recent.length - 1;
  if (bare(recent[at]) === "," && bare(recent[at - 3]) === "set_config") return recent[at - 1]?.text;
  if (bare(recent[at]) === "(" && bare(recent[at - 1]) === "=") at -= 1;
  else if (bare(recent[at]) === "(" && bare(recent[at - 2]) === "=") at -= 2;
  while (JOINS.has(bare(recent[at]))) at--;
  const token = recent[at];
  return token?.kind === "word" || token?.kind === "name" ? token.text : undefined;
}
