import type { Wiring, WiringContext } from "./wiring.ts";

export function python({ shims }: WiringContext): Wiring {
  return shims ? { prepend: { PYTHONPATH: { value: `${shims}/python`, separator: ":" } } } : {};
}
