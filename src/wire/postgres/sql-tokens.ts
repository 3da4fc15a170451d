// As much of SQL's lexical structure as it takes to tell words from strings and comments, in one pass over any text.
// https://www.postgresql.org/docs/current/sql-syntax-lexical.html

export interface Token {
  /** A `name` is an identifier in double quotes. */
  readonly kind: "word" | "name" | "string" | "parameter" | "number" | "sign";
  /** A word in lower case; a name or a string without its quotes; anything else as it was written. */
  readonly text: string;
  readonly start: number;
  readonly end: number;
}

const SPACE = /[\t-\r ]*/y;
const WORD = /[A-Za-z_\u0080-\uffff][\w$\u0080-\uffff]*/y;
const NUMBER = /\d[\w.]*/y;
const PARAMETER = /\$\d+/y;
const DOLLAR_QUOTE = /\$(?:[A-Za-z_\u0080-\uffff][\w\u0080-\uffff]{0,255})?\$/y;
const COMMENT_MARK = /\/\*|\*\//g;
const LINE_END = /[\r\n]/g;

function matchAt(pattern: RegExp, text: string, at: number): string | undefined {
  pattern.lastIndex = at;
  return pattern.exec(text)?.[0];
}

/** A string or a comment that is never closed runs to the end. */
export function* tokensOf(sql: string): Generator<Token> {
  for (let start = afterSpace(sql, 0); start < sql.length; ) {
    const token = tokenAt(sql, start);
    yield token;
    start = afterSpace(sql, token.end);
  }
}

function tokenAt(sql: string, start: number): Token {
  const token = (kind: Token["kind"], text: string, end = start + text.length): Token => ({ kind, text, start, end });
  const first = sql[start] ?? "";
  const hasEscapes = (first === "E" || first === "e") && sql[start + 1] === "'";
  if (first === "'" || first === '"' || hasEscapes) {
    const [from, quote] = [start + (hasEscapes ? 2 : 1), first === '"' ? '"' : "'"];
    const close = closingQuote(sql, from, quote, hasEscapes);
    const text = sql.slice(from, close).replaceAll(quote + quote, quote);
    return token(quote === "'" ? "string" : "name", text, Math.min(close + 1, sql.length));
  }
  const word = matchAt(WORD, sql, start);
  if (word) {
    const lowerCase = word.replace(/[A-Z]+/g, (letters) => letters.toLowerCase());
    return token("word", lowerCase);
  }
  if (first !== "$") {
    const number = matchAt(NUMBER, sql, start);
    return number ? token("number", number) : token("sign", first);
  }
  const quote = matchAt(DOLLAR_QUOTE, sql, start);
  if (quote) {
    const close = sql.indexOf(quote, start + quote.length);
    if (close < 0) return token("string", sql.slice(start + quote.length), sql.length);
    return token("string", sql.slice(start + quote.length, close), close + quote.length);
  }
  const parameter = matchAt(PARAMETER, sql, start);
  return parameter ? token("parameter", parameter) : token("sign", first);
}

function closingQuote(sql: string, from: number, quote: string, hasEscapes: boolean): number {
  for (let at = from; at < sql.length; at++) {
    if (hasEscapes && sql[at] === "\\") at++;
    else if (sql[at] === quote && sql[++at] !== quote) return at - 1;
  }
  return sql.length;
}

function afterSpace(sql: string, from: number): number {
  for (let at = from; ; ) {
    at += matchAt(SPACE, sql, at)?.length ?? 0;
    if (sql.startsWith("--", at)) {
      LINE_END.lastIndex = at;
      at = LINE_END.exec(sql)?.index ?? sql.length;
    } else if (sql.startsWith("/*", at)) at = afterComment(sql, at);
    else return at;
  }
}

/** These comments nest. */
function afterComment(sql: string, start: number): number {
  let depth = 0;
  COMMENT_MARK.lastIndex = start;
  for (let mark = COMMENT_MARK.exec(sql); mark; mark = COMMENT_MARK.exec(sql)) {
    depth += mark[0] === "/*" ? 1 : -1;
    if (depth === 0) return COMMENT_MARK.lastIndex;
  }
  return sql.length;
}
