import { toolchain } from "../support/toolchains.ts";
import { bareProxies, direct, mitmproxy, ours, streamingMitmproxy } from "./support/contenders.ts";
import { interleaved, ms, printTable, program, seconds } from "./support/measure.ts";
import { PORT } from "./support/upstream.ts";

const command = [toolchain("python"), program("agent.py"), PORT];
const results = await interleaved([direct, ...ours, ...bareProxies, streamingMitmproxy], async ({ record }) => ({
  time: (await record(command)).milliseconds,
}));
const bare = results[direct.name].time;
printTable(
  `An agent of 50 streamed turns with tools, which takes ${seconds(bare)} by itself`,
  ["", "Added by recording", "Share"],
  [...ours, ...bareProxies, mitmproxy].map(({ name }) => {
    const added = results[name].time - bare;
    return [name, ms(added), `${((100 * added) / bare).toFixed(1)}%`];
  }),
);
