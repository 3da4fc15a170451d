import type { Wiring, WiringContext } from "./wiring.ts";

export function python({ shims, files }: WiringContext): Wiring {
  return shims ? { prepend: { PYTHONPATH: { value: `${shims}/python`, separator: files.delimiter } } } : {};
}
