// Imported before the certificate library, whose tslib 1 puts its helpers on the global object of whoever embeds us.
const before = helperGlobals();

function helperGlobals(): Map<string, unknown> {
  const names = Object.keys(globalThis).filter((name) => /^__[a-z]+$/i.test(name));
  return new Map(names.map((name) => [name, Reflect.get(globalThis, name)]));
}

export function restoreHostGlobals(): void {
  for (const [name, value] of helperGlobals()) {
    if (!before.has(name)) Reflect.deleteProperty(globalThis, name);
    else if (value !== before.get(name)) Reflect.set(globalThis, name, before.get(name));
  }
}
