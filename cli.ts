#!/usr/bin/env node
import { main } from "./src/cli/main.ts";
import { runtime } from "./src/runtime/runtime.ts";
import { terminal } from "./src/runtime/terminal.ts";

await main(runtime, terminal);
