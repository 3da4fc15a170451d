#!/usr/bin/env node
import { preflight } from "./src/cli/preflight.ts";
import { installDependenciesForDeno } from "./src/runtime/deno-dependencies.ts";

await preflight(() => installDependenciesForDeno(new URL(".", import.meta.url)));
// Not a literal, which Deno would follow before the dependencies are there.
const { start }: typeof import("./src/cli/start.ts") = await import(new URL("src/cli/start.ts", import.meta.url).href);
await start();
