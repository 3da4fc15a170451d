import type { Statement } from "./statements.ts";

/** Savepoints and cursors that asyncpg, SQLAlchemy and Django name by a counter, an address or a thread. */
const MADE_UP_NAME = /\b(?:__asyncpg_[a-z]+_[\da-f]+__|c_[\da-f]{8,}_[\da-f]+|_django_curs_\d+_\w+|s\d{6,}_x\d+)\b/;
/** What stands before the name of a savepoint, a cursor or a prepared statement. psycopg looks a cursor up before it closes it. */
const BEFORE_SUCH_A_NAME =
  /^(?:savepoint|release|rollback|declare|fetch|move|close|deallocate|execute)\b(?!.*\bfor\b)[\w\s-]*"?$|\bcurrent\s+of\s+"?$|\bpg_cursors where name = '$/is;
const SEARCHED_CHARACTERS = 200;

/** A name in the first statement that differs from run to run. A table or a value that only looks like one isn't given. */
export function madeUpNameIn([first]: readonly Statement[]): string | undefined {
  const start = first?.text.slice(0, SEARCHED_CHARACTERS) ?? "";
  const found = MADE_UP_NAME.exec(start);
  return found && BEFORE_SUCH_A_NAME.test(start.slice(0, found.index)) ? found[0] : undefined;
}
