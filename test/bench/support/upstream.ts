import { once } from "node:events";
import { testAuthority } from "../../support/authority.ts";
import { cleanUpLater } from "../../support/cleanup.ts";
import { NODE } from "../../support/runtimes.ts";
import { toolchain } from "../../support/toolchains.ts";
import { program, start } from "./measure.ts";

const { child } = start([NODE, program("upstream.mjs"), JSON.stringify(testAuthority.identity)]);
cleanUpLater(() => child.kill());

export const PORT = String(await once(child.stdout, "data")).trim();

/** The command for one of the workloads in client.py. */
export const client = (...words) => [toolchain("python"), program("client.py"), PORT, ...words.map(String)];
