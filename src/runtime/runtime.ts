import { existsSync } from "node:fs";
import process from "node:process";
import { fileURLToPath } from "node:url";
import type { Runtime } from "../model/runtime.ts";
import { codecs } from "./codecs.ts";
import { EMBEDDED, isExecutable } from "./executable/executable.ts";
import { unpackedFolder } from "./executable/unpack.ts";
import { files } from "./files.ts";
import { network } from "./network.ts";
import { openBrowser } from "./open-browser.ts";
import { privateCache } from "./private-cache.ts";
import { privateKeys } from "./private-keys.ts";
import { standInCommand } from "./process/stand-in-command.ts";
import { processes } from "./processes.ts";

// Bun and Deno also report a version of Node, so they are looked for first.
const engine = ["bun", "deno"].find((name) => name in process.versions) ?? "node";

/** The build copies such folders beside the bundle's entry. In a checkout, and from a chunk, they are one level up. */
function shippedFolder(name: string): string {
  const beside = fileURLToPath(new URL(name, import.meta.url));
  return existsSync(beside) ? beside : fileURLToPath(new URL(`../${name}`, import.meta.url));
}

export const runtime: Runtime = {
  name: `${engine} ${process.versions[engine]}`,
  // Deno 2.9 panics if it has to transpile a module then.
  mayCrashOnLoad: engine === "deno" && import.meta.url.endsWith(".ts"),
  // Getters, so that importing this needs no permission on Deno.
  get shims(): string {
    return isExecutable ? `${unpackedFolder()}/shims` : shippedFolder("shims");
  },
  get viewer(): string {
    return isExecutable ? `${EMBEDDED}/viewer/page` : shippedFolder("viewer/page");
  },
  cache: privateCache,
  codecs,
  files,
  network,
  privateKeys,
  processes,
  standIn: () => standInCommand(shippedFolder("stand-in")),
  disk: async () => (await import("./disk.ts")).disk,
  storeFiles: async () => (await import("./store-files.ts")).storeFiles,
  // Node 20's own `parseEnv` garbles the name that follows a line of spaces.
  parseEnvFile: async (text) => (await import("dotenv")).parse(text),
  openBrowser,
};
