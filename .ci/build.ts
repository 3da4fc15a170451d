// Bundles the CLI into dist/, or into the folder given as the argument.
import { chmodSync, cpSync, rmSync } from "node:fs";

const outdir = process.argv[2] ?? "dist";
rmSync(outdir, { recursive: true, force: true });
await Bun.build({
  entrypoints: ["src/cli/start.ts"],
  outdir,
  target: "node",
  // Commands and the certificate library load only when they are needed.
  splitting: true,
  plugins: [
    {
      name: "jsonc-parser's main file is UMD, whose imports can't be bundled",
      setup: (build) =>
        void build.onResolve({ filter: /^jsonc-parser$/ }, () => ({
          path: Bun.resolveSync("jsonc-parser/lib/esm/main.js", process.cwd()),
        })),
    },
  ],
  banner: "#!/usr/bin/env node",
  naming: { entry: "cli.js", chunk: "chunks/[name]-[hash].js" },
});
await Bun.write(`${outdir}/package.json`, '{ "type": "module" }\n');
cpSync("src/shims", `${outdir}/shims`, { recursive: true, filter: (path) => !path.includes("__pycache__") });
cpSync("src/viewer/page", `${outdir}/viewer/page`, { recursive: true });
chmodSync(`${outdir}/cli.js`, 0o755);
