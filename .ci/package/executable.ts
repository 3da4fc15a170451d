// Compiles the CLI, with the files that dist/ has beside its bundle, into one executable.
import { createHash } from "node:crypto";
import { cpSync, existsSync, readdirSync, readFileSync, writeFileSync } from "node:fs";
import { join, relative } from "node:path";
import { PLUGINS } from "../bundler-plugins.ts";
import { withoutSignature } from "./mach-o.ts";
import { bunFor, type Target } from "./targets.ts";

/**
 * Bun reads these before any of our code runs, and has no switch against that. They are meant for the recorded program:
 * one would load its preloads into the recorder, and the other would start plain Bun in the recorder's place.
 */
const PROGRAMS_VARIABLES = ["BUN_OPTIONS", "BUN_BE_BUN"];

/** Returns the bundled files. */
export async function buildExecutable(target: Target, outfile: string, scratch: string): Promise<string[]> {
  const executablePath = join(scratch, "bun");
  writeFileSync(executablePath, withoutVariables(bunFor(target, scratch)), { mode: 0o755 });
  const [shipped, unpacked] = [join(scratch, "shipped"), join(scratch, "shipped/unpacked")];
  const filter = (path: string): boolean => !/\.d\.ts$|__pycache__/.test(path);
  for (const name of ["viewer", "model"]) cpSync(`dist/${name}`, join(shipped, name), { recursive: true, filter });
  cpSync("dist/shims", join(unpacked, "shims"), { recursive: true, filter });
  const gate = `gate/${target.name}`;
  if (existsSync(`dist/${gate}`)) cpSync(`dist/${gate}`, join(unpacked, gate));
  else if (target.system === "linux") console.error(`The executable for ${target.name} has no gate, which needs zig`);

  const { metafile } = await Bun.build({
    entrypoints: ["src/executable.ts"],
    compile: {
      target: `bun-${target.name}`,
      executablePath,
      outfile,
      assets: [shipped],
      autoloadDotenv: false,
      autoloadBunfig: false,
    },
    define: { UNPACKED_DIGEST: JSON.stringify(digestOf(unpacked)) },
    // Commands and heavy libraries load only when they are needed, and need no parsing then.
    format: "esm",
    splitting: true,
    bytecode: true,
    metafile: true,
    plugins: PLUGINS,
  });
  if (target.name === "darwin-x64") writeFileSync(outfile, withoutSignature(readFileSync(outfile)));
  return Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
}

/** Gives each variable another name of the same length, so that nothing else in the file moves. */
function withoutVariables(bun: Buffer): Buffer {
  for (const name of PROGRAMS_VARIABLES) {
    if (!bun.includes(name)) throw new Error(`this Bun doesn't spell out ${name}, so it can't be kept from reading it`);
    for (let at = bun.indexOf(name); at >= 0; at = bun.indexOf(name, at)) bun.write("OFF", at);
  }
  return bun;
}

export function filesIn(folder: string): string[] {
  const entries = readdirSync(folder, { recursive: true, withFileTypes: true });
  return entries
    .flatMap((entry) => (entry.isFile() ? relative(folder, join(entry.parentPath, entry.name)) : []))
    .sort();
}

function digestOf(folder: string): string {
  const hash = createHash("sha256");
  for (const name of filesIn(folder)) {
    const bytes = readFileSync(join(folder, name));
    hash.update(`${name}\0${bytes.length}\0`).update(bytes);
  }
  return hash.digest("hex").slice(0, 16);
}
