// Where the single executable starts. It has no runtime beside it, so it is also the stand-in of kept commands.
import { isStandIn } from "./runtime/executable/executable.ts";

if (isStandIn()) await import("./stand-in/main.ts");
else await (await import("./cli/start.ts")).start();
