/** @import { Shim, ScopeSettings } from "../types.d.ts" */
/** @import { Callable, Context, Scope as AnyScope } from "./types.d.ts" */
const { AsyncLocalStorage } = require("node:async_hooks");
const { hook } = require("../hook.cjs");
const { Journal } = require("./journal.cjs");
const { UNKNOWN } = require("./loan.cjs");
const { Scope } = require("./scope.cjs");

const POLL_MS = 20;
/** @type {Context} */
const NOBODY = { id: UNKNOWN };
/** Taken before anything is hooked. */
const { setInterval, clearInterval } = globalThis;
const { nextTick } = process;

/** The scopes of this process, and which of them the running code works for. */
class Scopes {
  /** @type {Context | undefined} Whose code an exception has just left. By the time it is reported, the runtime has forgotten. */
  escaping;
  /** @type {(() => void) | undefined} */
  onBegin;
  /** @type {AsyncLocalStorage<Context>} */
  #storage = new AsyncLocalStorage();
  #count = 0;
  /** @type {Set<AnyScope>} Those that haven't ended, or have work pending. */
  #live = new Set();
  /** @type {NodeJS.Timeout | undefined} */
  #poller;
  /** @type {WeakMap<object, Context>} */
  #emitters = new WeakMap();

  /**
   * @param {Shim} shim
   * @param {ScopeSettings} settings
   * @param {string} id The process's.
   */
  constructor(shim, settings, id) {
    this.settings = settings;
    this.journal = new Journal(shim, settings.journal);
    /** @type {Context} */
    this.outside = { id };
  }

  /** @returns {Context} */
  get current() {
    const context = this.#storage.getStore() ?? this.outside;
    return context.scope?.isShared ? NOBODY : context;
  }

  /**
   * The owner of bytes from a client that we don't know. It may have queued them for another caller, so the context
   * counts only if there has been no other.
   * @returns {string}
   */
  get onlyPossibleOwner() {
    const { id, scope } = this.current;
    const isOnly = scope ? scope.isAlone && this.#live.size === Number(this.#live.has(scope)) : this.#live.size === 0;
    return isOnly ? id : UNKNOWN;
  }

  /**
   * @param {"request" | "job"} kind
   * @param {object} facts
   * @returns {AnyScope}
   */
  begin(kind, facts) {
    this.onBegin?.();
    const id = `${this.outside.id}${(this.#count++).toString(36)}`;
    const count = this.#count;
    /** @type {AnyScope} */
    const scope = new Scope(
      id,
      kind,
      this.journal,
      (ended, isBusy) => this.#onPending(ended, isBusy),
      () => !scope.isAlone || this.#count > count,
    );
    scope.isAlone = this.#live.size === 0;
    if (this.#live.size === 1) for (const other of this.#live) other.isAlone = false;
    this.#live.add(scope);
    this.journal.add(id, kind, { process: this.outside.id, ...facts });
    // The handler may never let the event loop turn again.
    this.journal.flush();
    return scope;
  }

  /**
   * Call for a client that gets no file, such as a WebSocket's. What is done for it would otherwise count as the
   * program's start-up, which is in every file.
   * @returns {void}
   */
  endStartUp() {
    this.journal.add(this.outside.id, "serving");
    this.journal.flush();
  }

  /**
   * @template T
   * @param {Context} context
   * @param {() => T} work
   * @returns {T}
   */
  within(context, work) {
    let hasThrown = true;
    // With `catch` and `throw`, Node would print this line as the place of the error.
    try {
      const result = this.#storage.run(context, work);
      hasThrown = false;
      return result;
    } finally {
      if (hasThrown && !this.escaping) {
        this.escaping = context;
        nextTick(() => {
          this.escaping = undefined;
        });
      }
    }
  }

  /**
   * @param {Callable} callback
   * @returns {Callable} Runs in the present context, whoever calls it.
   */
  bind(callback) {
    const context = this.current;
    return new Proxy(callback, {
      apply: (_, receiver, args) => this.within(context, () => Reflect.apply(callback, receiver, args)),
    });
  }

  /**
   * An event comes in the context of whoever opened the socket behind it. After this, an object of this class that has
   * been given to `assign` has its events in the context that it was assigned to.
   * @param {object} prototype
   * @returns {void}
   */
  bindEventsOf(prototype) {
    hook(prototype, "emit", (call, _, emitter) => {
      const context = this.#emitters.get(emitter);
      return context && context !== this.current ? this.within(context, call) : call();
    });
  }

  /**
   * @param {object} emitter
   * @param {Context} context
   * @returns {void}
   */
  assign(emitter, context) {
    this.#emitters.set(emitter, context);
  }

  /**
   * @param {object} emitter
   * @returns {Context | undefined}
   */
  contextOf(emitter) {
    return this.#emitters.get(emitter);
  }

  /**
   * @param {AnyScope} scope
   * @param {boolean} isBusy
   * @returns {void}
   */
  #onPending(scope, isBusy) {
    if (!isBusy) return void this.#live.delete(scope);
    if (!this.#live.has(scope)) for (const other of this.#live) other.isAlone = scope.isAlone = false;
    this.#live.add(scope);
    // Nothing tells of a timer that is cleared or unreferenced, so they are asked.
    this.#poller ??= this.within(this.outside, () => setInterval(() => this.#poll(), POLL_MS).unref());
  }

  /** @returns {void} */
  #poll() {
    const busy = [...this.#live].filter(({ hasEnded }) => hasEnded);
    for (const scope of busy) scope.checkPending();
    if (busy.length > 0) return;
    clearInterval(this.#poller);
    this.#poller = undefined;
  }
}

module.exports = { Scopes };
