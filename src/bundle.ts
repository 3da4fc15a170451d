// Where the npm package's CLI starts. The rest of it is CommonJS, in chunks/.
import { requireChunk } from "./runtime/bundle/require-chunk.ts";

// Deno reads CommonJS only with a permission, and would ask for that in its own words.
if ("Deno" in globalThis) await (await import("./cli/preflight.ts")).preflight();
await (requireChunk("./start.cjs") as typeof import("./cli/start.ts")).start();
