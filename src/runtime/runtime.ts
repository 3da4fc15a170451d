import process from "node:process";
import type { Runtime } from "../model/runtime.ts";
import { codecs } from "./codecs.ts";
import { files } from "./files.ts";
import { network } from "./network.ts";
import { processes } from "./processes.ts";

// Bun and Deno also report a version of Node, so they are looked for first.
const engine = ["bun", "deno"].find((name) => name in process.versions) ?? "node";

export const runtime: Runtime = { name: `${engine} ${process.versions[engine]}`, codecs, files, network, processes };
