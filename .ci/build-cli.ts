// Bundles the npm package's CLI. Its chunks are CommonJS, whose compiled code Node can keep, and Bun's bundler can't split that.
import { type InputOptions, type OutputOptions, rolldown } from "rolldown";
import { REPLACED, UNUSED, WITHOUT_EXPORTS } from "./bundler-plugins.ts";

const INPUT: InputOptions = {
  platform: "node",
  resolve: { alias: REPLACED },
  plugins: [{ name: "no unused tables", load: { filter: { id: UNUSED }, handler: () => WITHOUT_EXPORTS } }],
};

/** Returns the bundled files. */
export async function buildCli(outdir: string): Promise<string[]> {
  const entry = await bundle(["src/bundle.ts"], {
    dir: outdir,
    postBanner: ({ isEntry }) => (isEntry ? "#!/usr/bin/env node" : ""),
    entryFileNames: "cli.js",
    chunkFileNames: "chunks/[name]-[hash].js",
  });
  const chunks = await bundle(["src/cli/start.ts", "src/runtime/bundle/load-chunks.ts"], {
    dir: `${outdir}/chunks`,
    format: "cjs",
    strict: true,
    dynamicImportInCjs: false,
    entryFileNames: "[name].cjs",
    chunkFileNames: "[name]-[hash].cjs",
  });
  return [...entry, ...chunks];
}

async function bundle(input: string[], options: OutputOptions): Promise<string[]> {
  await using build = await rolldown({ ...INPUT, input });
  const { output } = await build.write({ comments: false, minify: false, ...options });
  return output.flatMap((file) => (file.type === "chunk" ? Object.keys(file.modules) : []));
}
