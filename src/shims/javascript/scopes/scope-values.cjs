/** @import { Scoping, Shim } from "../types.d.ts" */
/** @import { KeptValues, Process } from "../values/types.d.ts" */
const { existsSync } = require("node:fs");
const { valuesOf } = require("../values/values-of.cjs");

/**
 * Gives each scope values of its own, so that they depend on no earlier or overlapping one.
 * @param {Shim} shim
 * @param {Scoping} scoping
 * @param {Process} own The process's, as it would be without scopes.
 * @returns {() => KeptValues} Those of the code that is running.
 */
function scopeValues(shim, { scopes, isWorker }, own) {
  /** @type {(owner: string, id: string) => Process} */
  function fixedProcess(owner, id) {
    const { recorded } = own.settings;
    const recordedId = recorded && existsSync(`${recorded}/${id}.jsonl`) ? id : undefined;
    /** @type {Process["append"]} Notes, and what holds for the whole run, stay in the log. */
    const append = (line) =>
      Reflect.get(line, "process") === id ? scopes.journal.add(owner, "values", line) : own.append(line);
    if (own.mode !== "replay") append({ process: id, language: "javascript-scope", parent: "", name: id });
    return { ...own, id, recordedId, isApproximate: false, append };
  }

  const outside = valuesOf(shim, isWorker ? fixedProcess(scopes.outside.id, "worker") : own);
  return () => {
    const { scope } = scopes.current;
    if (!scope) return outside;
    scope.values ??= valuesOf(shim, fixedProcess(scope.id, "scope"), outside);
    return scope.values;
  };
}

module.exports = { scopeValues };
