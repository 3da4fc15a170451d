// Bundles the CLI and the library into dist/.
import { chmodSync, cpSync, rmSync, writeFileSync } from "node:fs";
import { buildCli } from "./build-cli.ts";
import { buildGate } from "./build-gate.ts";
import { PLUGINS } from "./bundler-plugins.ts";
import { thirdPartyNotices } from "./notices.ts";

const outdir = "dist";
rmSync(outdir, { recursive: true, force: true });
const { metafile } = await Bun.build({
  entrypoints: ["mod.ts"],
  outdir,
  target: "node",
  // Heavy libraries load only when they are needed.
  splitting: true,
  metafile: true,
  plugins: PLUGINS,
  naming: { entry: "mod.js", chunk: "chunks/[name]-[hash].js" },
});
const inLibrary = Object.values(metafile.outputs).flatMap(({ inputs }) => Object.keys(inputs));
const bundledFiles = [...inLibrary, ...(await buildCli(outdir))];
// It starts once for every kept command, and Node loads one CommonJS file soonest.
await Bun.build({
  entrypoints: ["src/stand-in/main.ts"],
  outdir: `${outdir}/stand-in`,
  target: "node",
  format: "cjs",
  naming: "main.cjs",
});
writeFileSync(`${outdir}/THIRD-PARTY-NOTICES.txt`, thirdPartyNotices(bundledFiles));
chmodSync(`${outdir}/cli.js`, 0o755);
writeFileSync(`${outdir}/package.json`, '{ "type": "module" }\n');
cpSync("src/shims", `${outdir}/shims`, { recursive: true, filter: (path) => !/__pycache__|shims.gate/.test(path) });
buildGate(`${outdir}/gate`);
cpSync("src/viewer/page", `${outdir}/viewer/page`, { recursive: true });
for (const name of ["dollars.js", "duration.js"]) cpSync(`src/model/${name}`, `${outdir}/model/${name}`);
