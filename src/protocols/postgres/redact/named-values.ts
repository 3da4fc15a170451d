import { type Token, tokensOf } from "../../../wire/postgres/sql-tokens.ts";
import { bare } from "../sql/statements.ts";

const LOOK_BEHIND = 5;
const JOINS = new Set(["=", "to", "<", ">", "!"]);

/**
 * The strings and parameters of a query, each with the name that it is given for, where the words show one:
 * `PASSWORD 'x'`, `token = $1`, `password = crypt($1, …)`, `set_config('app.key', $1, …)`, or its column in an INSERT.
 */
export function* namedValues(sql: string): Generator<readonly [value: Token, name: string | undefined]> {
  const recent: Token[] = [];
  let insert:
    | { stage: "table" | "columns" | "between" | "rows"; columns: string[]; depth: number; column: number }
    | undefined;
  let depth = 0;
  for (const token of tokensOf(sql)) {
    const word = bare(token);
    if (word === ")") depth--;
    if (word === "insert") insert = { stage: "table", columns: [], depth, column: 0 };
    else if (word === ";") insert = undefined;
    else if (insert?.stage === "table" && word === "(") insert.stage = "columns";
    else if (insert?.stage === "columns" && word === ")") insert.stage = "between";
    else if (insert?.stage === "columns" && word !== ",") insert.columns.push(token.text);
    else if (insert && word === "values") insert.stage = "rows";
    else if (insert?.stage === "rows" && depth <= insert.depth && token.kind === "word") insert = undefined;
    else if (insert?.stage === "rows" && word === ",")
      insert.column = depth === insert.depth ? 0 : insert.column + Number(depth === insert.depth + 1);
    if (word === "(") depth++;
    if (token.kind === "string" || token.kind === "parameter")
      yield [token, insert?.stage === "rows" ? insert.columns[insert.column] : nameBefore(recent)];
    if (recent.push(token) > LOOK_BEHIND) recent.shift();
  }
}

function nameBefore(recent: readonly Token[]): string | undefined {
  let at = recent.length - 1;
  if (bare(recent[at]) === "," && bare(recent[at - 3]) === "set_config") return recent[at - 1]?.text;
  if (bare(recent[at]) === "(" && bare(recent[at - 2]) === "=") at -= 2;
  while (JOINS.has(bare(recent[at]))) at--;
  const token = recent[at];
  return token?.kind === "word" || token?.kind === "name" ? token.text : undefined;
}
