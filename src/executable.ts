// Where the single executable starts. It has no runtime beside it, so it is also the stand-in of kept commands.
import { isStandIn } from "./runtime/executable/executable.ts";

await (isStandIn() ? import("./stand-in/main.ts") : import("./cli/start.ts"));
