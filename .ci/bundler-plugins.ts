// What the npm package's bundles and the executable's have in common.
export const REPLACED = {
  // Its main file is UMD, whose imports can't be bundled.
  "jsonc-parser": "jsonc-parser/lib/esm/main.js",
  // Its main file holds twenty algorithms, and parsing them slows every start. From this one, the unused are dropped.
  "hash-wasm": "hash-wasm/dist/index.esm.js",
};

// Only this package's detector is used. Its converters and their tables are most of its size.
export const UNUSED = /encoding-japanese[/\\]src[/\\]encoding-convert\.js$/;
export const WITHOUT_EXPORTS = "module.exports = {};";

export const PLUGINS: Bun.BunPlugin[] = [
  {
    name: "lighter entry points",
    setup: (build) =>
      void build.onResolve({ filter: /^(?:jsonc-parser|hash-wasm)$/ }, ({ path }) => ({
        path: Bun.resolveSync(REPLACED[path], process.cwd()),
      })),
  },
  {
    name: "no unused tables",
    setup: (build) => void build.onLoad({ filter: UNUSED }, () => ({ contents: WITHOUT_EXPORTS, loader: "js" })),
  },
];
