import { runtime } from "../runtime/runtime.ts";
import { terminal } from "../runtime/terminal.ts";
import { main } from "./main.ts";

await main(runtime, terminal);
