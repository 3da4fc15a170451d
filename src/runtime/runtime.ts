import { existsSync } from "node:fs";
import process from "node:process";
import { fileURLToPath } from "node:url";
import type { Runtime } from "../model/runtime.ts";
import { codecs } from "./codecs.ts";
import { files } from "./files.ts";
import { network } from "./network.ts";
import { processes } from "./processes.ts";

// Bun and Deno also report a version of Node, so they are looked for first.
const engine = ["bun", "deno"].find((name) => name in process.versions) ?? "node";

// The build copies them beside the bundle's entry. In a checkout, and from a chunk of the bundle, they are one level up.
const beside = fileURLToPath(new URL("shims", import.meta.url));
const shims = existsSync(beside) ? beside : fileURLToPath(new URL("../shims", import.meta.url));

export const runtime: Runtime = {
  name: `${engine} ${process.versions[engine]}`,
  shims,
  codecs,
  files,
  network,
  processes,
};
