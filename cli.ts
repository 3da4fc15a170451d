#!/usr/bin/env node
import { installDependenciesForDeno } from "./src/runtime/deno-dependencies.ts";

installDependenciesForDeno(new URL(".", import.meta.url));
// Not a literal, which Deno would follow before the dependencies are there.
await import(new URL("src/cli/start.ts", import.meta.url).href);
