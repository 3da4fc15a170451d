import type { Wiring, WiringContext } from "./wiring.ts";

export function javascript(_context: WiringContext): Wiring {
  return { set: { NODE_USE_ENV_PROXY: "1" } };
}
