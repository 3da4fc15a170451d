import type { Header } from "../../../model/http.ts";
import type { TransactionStatus } from "../../../wire/postgres/server-messages.ts";
import { header, identityHeaders, SETTING } from "../head.ts";
import { PING, parameterTexts, type Request, sqlOf, statementsIn } from "../request.ts";
import type { Action } from "../sql/actions.ts";
import { madeUpNameIn } from "../sql/made-up-name.ts";
import type { Statement } from "../sql/statements.ts";

type Settings = ReadonlyMap<string, string>;

/** These say who is connected, and change no answer. An application's name often holds its process id. */
const NO_SETTING = /^(?:user|database|application_name|_pq_\..*)$/;
/** `RESET ALL` leaves these. */
const ROLES = ["role", "session_authorization"];
/** psycopg looks a type up inside such a savepoint. One that comes first in its transaction counts as part of the BEGIN. */
const PSYCOPG_SAVEPOINT = /^(?:SAVEPOINT|RELEASE) "_pg3_\d+"$/;
const UPKEEP: ReadonlySet<Action["kind"]> = new Set([
  "set",
  "reset-all",
  "discard-all",
  "deallocate",
  "housekeeping",
] as const);

let connections = 0;

/**
 * What a statement means beside its own words: its database, its transaction and the session's settings. This follows
 * what the program asks, and not what it is told, so that it doesn't depend on how far a pipeline runs ahead.
 */
export class SessionState {
  readonly identity: readonly Header[];
  readonly #number = `${++connections}`;
  readonly #initial: Settings;
  #settings: Settings;
  /** What a rollback goes back to. */
  #committed: Settings;
  #transaction = 1;
  /** The statement that began the transaction. Undefined in the implicit one, which ends at the next Sync. */
  #begin: string | undefined;
  #isEmpty = true;
  #hasAsked = false;
  #hasFailed = false;
  readonly #madeUpNames = new Map<string, number>();

  constructor(parameters: ReadonlyMap<string, string>) {
    this.identity = identityHeaders(parameters);
    const given = Array.from(parameters, ([name, value]) => [name.toLowerCase(), value] as const);
    this.#initial = new Map(given.filter(([name]) => !NO_SETTING.test(name)));
    this.#settings = this.#committed = this.#initial;
  }

  get isInTransaction(): boolean {
    return this.#begin !== undefined;
  }

  /** The same for the statements of one transaction on this connection. */
  get transaction(): number {
    return this.#transaction;
  }

  /** The headers of a call that is made now. */
  headers(request: Request, isRoutine: boolean): Header[] {
    const statements = statementsIn(request);
    const { command, table } = statements.find(({ action }) => action.kind !== "begin") ?? statements[0] ?? {};
    const headers: Header[] = [...this.identity, ["connection", this.#number], ["transaction", `${this.#transaction}`]];
    if (command) headers.push(header("command", command));
    if (table) headers.push(header("table", table));
    if (isRoutine) headers.push(["routine", "true"]);
    if (this.#begin) headers.push(header("begin", this.#begin));
    const name = madeUpNameIn(statements);
    if (name && !this.#madeUpNames.has(name)) this.#madeUpNames.set(name, this.#madeUpNames.size + 1);
    if (name) headers.push(["alias", `${name} ${this.#madeUpNames.get(name)}`]);
    for (const [setting, value] of this.#settings) headers.push(header(SETTING + setting, value));
    return headers;
  }

  /** Takes note of a query that is to be executed, and gives the headers of its call. */
  ask(request: Request): Header[] {
    const statements = statementsIn(request);
    const isPing = this.#hasAsked && !this.#begin && sqlOf(request) === PING;
    const isRoutine = isPing || statements.every((statement) => this.#isRoutine(statement, statements.length));
    const headers = this.headers(request, isRoutine);
    this.#hasAsked = true;
    for (const statement of statements) {
      this.#isEmpty &&= isRoutine;
      this.#follow(statement, request);
    }
    return headers;
  }

  /** A Sync or the end of a simple query. */
  sync(): void {
    if (!this.#begin) this.#endTransaction();
  }

  /** For a ReadyForQuery after which nothing more has been asked. An error may have kept statements from running. */
  settle(status: TransactionStatus): void {
    this.#hasFailed = status === "E";
    if (status !== "I") this.#begin ??= "BEGIN";
    else if (this.#begin) this.#endTransaction();
  }

  /** Gives a function that takes back the settings of a statement which is asked next, should that fail. */
  undoer(): () => void {
    const committed = this.#committed;
    const transaction = this.#transaction;
    return () => {
      if (this.#transaction === transaction + 1 && !this.#begin) this.#settings = this.#committed = committed;
    };
  }

  /** The statements around a transaction count through those inside it, whose calls say that they were inside. */
  #isRoutine({ action, text }: Statement, count: number): boolean {
    if (PSYCOPG_SAVEPOINT.test(text)) return this.isInTransaction && this.#isEmpty;
    if (action.kind === "begin") return !this.#begin && count === 1;
    if (action.kind === "commit" || action.kind === "rollback") return this.isInTransaction && this.#isEmpty;
    return UPKEEP.has(action.kind) || (action.kind === "unlisten" && action.name === undefined);
  }

  #follow({ action, text }: Statement, request: Request): void {
    if (action.kind === "begin") this.#begin ??= text;
    else if (this.#begin && this.#isEmpty && PSYCOPG_SAVEPOINT.test(text))
      this.#begin = `${this.#begin}; ${text}`.replace(/; SAVEPOINT (\S+); RELEASE \1$/, "");
    else if (action.kind === "commit" || action.kind === "rollback") {
      const begin = this.#begin;
      if (action.kind === "rollback" || this.#hasFailed) this.#settings = this.#committed;
      this.#endTransaction();
      if (action.chains) this.#begin = begin;
    } else if (action.kind === "back-to-savepoint") this.#hasFailed = false;
    else if (action.kind === "discard-all") this.#settings = this.#initial;
    else if (action.kind === "reset-all")
      this.#settings = new Map([...this.#initial, ...[...this.#settings].filter(([name]) => ROLES.includes(name))]);
    else if (action.kind === "set") {
      const [name, value] = [action.name, action.value].map((given) =>
        typeof given === "number" ? (parameterTexts(request)[given - 1] ?? undefined) : given,
      );
      this.#set(name?.toLowerCase() ?? "", value);
    }
  }

  #set(name: string, value = this.#initial.get(name)): void {
    if (name === "application_name") return;
    const settings = new Map(this.#settings);
    if (value === undefined) settings.delete(name);
    else settings.set(name, value);
    this.#settings = settings;
  }

  #endTransaction(): void {
    this.#transaction++;
    this.#committed = this.#settings;
    this.#begin = undefined;
    this.#isEmpty = true;
    this.#hasFailed = false;
    this.#madeUpNames.clear();
  }
}
