import { VERSION } from "../model/version.ts";
import { runtime } from "../runtime/runtime.ts";

/** This release, such as `0.1.0`, and what it runs on, such as `node 20.20.2`. */
export function version(): { readonly release: string; readonly runtime: string } {
  return { release: VERSION, runtime: runtime.name };
}
