import { encodeLatin1, NO_BYTES } from "../../../model/bytes.ts";
import type { Header } from "../../../model/http.ts";
import {
  readBind,
  readExecute,
  readFunctionCall,
  readParse,
  readQuery,
  readTarget,
} from "../../../wire/postgres/client-messages.ts";
import { CLIENT, type Message } from "../../../wire/postgres/messages.ts";
import { readParameterTypes } from "../../../wire/postgres/rows.ts";
import { NO_REQUEST, type Request, statementsIn } from "../request.ts";
import type { SessionState } from "./session-state.ts";
import type { Portal, Prepared, Step } from "./step.ts";

/** The order in which one statement's messages come. A message that doesn't go further begins another step. */
const STAGE = { parse: 1, describeStatement: 2, bind: 3, describePortal: 4, execute: 5 } as const;

/**
 * Groups a program's messages into steps, and remembers what its names stand for. A step is held only until an Execute,
 * a Flush or a Sync, before which the server would have sent no answer either.
 */
export class StepReader {
  readonly #session: SessionState;
  readonly #onStep: (step: Step) => void;
  readonly #statements = new Map<string, Prepared>();
  readonly #portals = new Map<string, Portal>();
  #open: Step | undefined;
  #stage = 0;
  #last: Step | undefined;
  #hasExecuted = false;

  constructor(session: SessionState, onStep: (step: Step) => void) {
    this.#session = session;
    this.#onStep = onStep;
  }

  get isBetweenSteps(): boolean {
    return this.#open === undefined;
  }

  /** False for a message that is malformed, or has no place here. */
  read(message: Message): boolean {
    switch (message.type) {
      case CLIENT.query:
      case CLIENT.functionCall:
        return this.#query(message);
      case CLIENT.parse:
        return this.#parse(message);
      case CLIENT.bind:
        return this.#bind(message);
      case CLIENT.describe:
      case CLIENT.close:
        return this.#describeOrClose(message);
      case CLIENT.execute:
        return this.#execute(message);
      case CLIENT.sync:
        return this.#sync(message);
      case CLIENT.flush:
        return this.#add({ kind: "flush", messages: [message] });
      case CLIENT.terminate:
      case CLIENT.copyData:
      case CLIENT.copyDone:
      case CLIENT.copyFail:
        return this.#add({ kind: "other", messages: [message] });
      default:
        return false;
    }
  }

  /** Ends a step that has had no Execute. */
  endStep(): void {
    const step = this.#open;
    if (!step?.statement) return;
    this.#open = undefined;
    const request = requestIn(step);
    // What SQL has declared can change under its name, so describing that is a call like any other.
    this.#ask(step, "prepare", request, step.statement.parse ? this.#session.headers(request, true) : undefined);
  }

  /** A portal lasts only as long as its transaction. */
  forgetPortals(): void {
    this.#portals.clear();
  }

  #query(message: Message): boolean {
    const functionCall = message.type === CLIENT.query ? undefined : readFunctionCall(message);
    const sql = functionCall ? NO_BYTES : message.type === CLIENT.query && readQuery(message);
    if (!sql) return false;
    this.endStep();
    this.#ask({ kind: "query", messages: [message] }, "statement", { sql, functionCall });
    this.#endBatch();
    return true;
  }

  #parse(message: Message): boolean {
    const parse = readParse(message);
    if (!parse) return false;
    const { name, sql, types } = parse;
    const [statement, replaced] = [{ sql, types, parse: message }, this.#statements.get(name)];
    this.#statements.set(name, statement);
    this.#extend(message, STAGE.parse, statement).undo = (wasParsed): void => {
      // The server refuses a name that is taken, and keeps the first statement.
      if (!wasParsed && name && replaced && this.#statements.get(name) === statement)
        this.#statements.set(name, replaced);
    };
    return true;
  }

  #bind(message: Message): boolean {
    const binding = readBind(message);
    if (!binding) return false;
    const statement = this.#statementNamed(binding.statement);
    const { formats, values, resultFormats } = binding;
    const own = { formats, values, resultFormats };
    const portal = { statement, binding: own, bind: message, fetches: 0, replayed: [] };
    this.#portals.set(binding.portal, portal);
    this.#extend(message, STAGE.bind, statement, portal);
    return true;
  }

  #describeOrClose(message: Message): boolean {
    const target = readTarget(message);
    if (!target) return false;
    if (message.type === CLIENT.close) {
      (target.isPortal ? this.#portals : this.#statements).delete(target.name);
      return this.#add({ kind: "close", messages: [message] });
    }
    const portal = target.isPortal ? this.#portalNamed(target.name) : undefined;
    if (portal) this.#extend(message, STAGE.describePortal, portal.statement, portal);
    else this.#extend(message, STAGE.describeStatement, this.#statementNamed(target.name));
    return true;
  }

  #execute(message: Message): boolean {
    const execute = readExecute(message);
    if (!execute) return false;
    const portal = this.#portalNamed(execute.portal);
    const step = this.#extend(message, STAGE.execute, portal.statement, portal);
    this.#open = undefined;
    this.#hasExecuted = true;
    const request = requestIn(step, execute.maxRows);
    const isFurther = ++portal.fetches > 1;
    const further: Header = ["fetch", `${portal.fetches}`];
    this.#ask(step, "statement", request, isFurther ? [...this.#session.headers(request, false), further] : undefined);
    return true;
  }

  #sync(message: Message): boolean {
    this.endStep();
    const step: Step = { kind: "sync", messages: [message] };
    const last = this.#last;
    if (last?.asks?.kind === "statement" && last.kind === "extended" && !last.isDone) {
      step.joined = last;
      last.joined = step;
    }
    // It commits the statements before it, and so can fail, as when a deferred constraint is broken.
    if (!step.joined && this.#hasExecuted && !this.#session.isInTransaction)
      this.#ask(step, "sync", NO_REQUEST, this.#session.headers(NO_REQUEST, true));
    else this.#add(step);
    this.#endBatch();
    // The Sync that counts for a COPY is the one after its data.
    this.#hasExecuted = Boolean(step.joined?.asks?.copies);
    return true;
  }

  #endBatch(): void {
    this.#hasExecuted = false;
    this.#session.sync();
  }

  #extend(message: Message, stage: number, statement: Prepared, portal?: Portal): Step {
    const open = this.#open;
    const isSamePortal = stage <= STAGE.bind || open?.portal === portal;
    if (open && (stage <= this.#stage || open.statement !== statement || !isSamePortal)) this.endStep();
    this.#open ??= { kind: "extended", messages: [], statement };
    this.#open.messages.push(message);
    this.#open.portal = portal;
    this.#stage = stage;
    return this.#open;
  }

  /** Without `known` headers, the session takes note of the request. */
  #ask(step: Step, kind: "statement" | "prepare" | "sync", request: Request, known?: readonly Header[]): void {
    const { transaction } = this.#session;
    const [undoParse, undoSettings] = [step.undo, this.#session.undoer()];
    step.undo = (wasParsed): void => {
      undoParse?.(wasParsed);
      undoSettings();
    };
    const headers = known ?? this.#session.ask(request);
    const statements = kind === "statement" ? statementsIn(request) : [];
    for (const { action } of statements) {
      if (action.kind !== "deallocate" && action.kind !== "discard-all") continue;
      const name = action.kind === "deallocate" ? action.name : undefined;
      // In a fork, the real server can only deallocate what it has.
      if (name !== undefined && step.kind === "query") step.statement = this.#statements.get(name);
      if (name === undefined) this.#statements.clear();
      else this.#statements.delete(name);
    }
    step.asks = {
      kind,
      headers,
      request,
      transaction,
      copies: statements.filter(({ copy }) => copy?.isFromProgram).length,
    };
    this.#add(step);
  }

  #add(step: Step): true {
    this.endStep();
    this.#last = step;
    this.#onStep(step);
    return true;
  }

  #statementNamed(name: string): Prepared {
    return this.#statements.get(name) ?? declared(`EXECUTE "${name}"`);
  }

  #portalNamed(name: string): Portal {
    const binding = { formats: [], values: [], resultFormats: [] };
    const known = this.#portals.get(name);
    return known ?? { statement: declared(`FETCH "${name}"`), binding, bind: undefined, fetches: 0, replayed: [] };
  }
}

/** A name that no message has made is one of SQL's own, and its call reads like the SQL that would use it. */
function declared(sql: string): Prepared {
  return { sql: encodeLatin1(sql), types: [], parse: undefined };
}

/** A client that sends binary values without naming their types has asked the server for them. */
function requestIn({ statement, portal, messages }: Step, maxRows?: number): Request {
  const describes = maxRows === undefined && messages.some(({ type }) => type === CLIENT.describe);
  const { sql = NO_BYTES, types = [], parameterTypes } = statement ?? {};
  return {
    sql,
    types: parameterTypes ? readParameterTypes(parameterTypes) : types,
    binding: portal?.binding,
    describes,
    maxRows,
  };
}
