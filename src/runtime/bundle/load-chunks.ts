// Compiling the CLI takes about half of a short run on Node. Node 20 has no compile cache, and the one of later versions saves
// less than this, so we load the bundle's CommonJS chunks ourselves, with the code that an earlier start compiled.
import { readFileSync } from "node:fs";
import { createRequire } from "node:module";
import { dirname, join } from "node:path";
import process from "node:process";
import { fileURLToPath } from "node:url";
import { Script } from "node:vm";
import { crc32 } from "node:zlib";
import { type CodeCache, type CompiledCode, codeCache } from "./code-cache.ts";
import { withUsualFlags } from "./compile-sooner.ts";

/** Mostly the status of a command that was refused. Little of its code has run, and its name may be a typing mistake. */
const FAILED = 2;

const require = createRequire(import.meta.url);

/** Gives the exports of a chunk beside this one. Each command has a cache of its own, which holds only what that runs. */
export function loadChunk(name: string): unknown {
  const [, , command = ""] = process.argv;
  const isNode = !process.versions.bun && !process.versions.deno;
  const cache = isNode && /^[a-z]{1,20}$/.test(command) ? codeCache(command) : undefined;
  return cache ? new CachedChunks(cache).require(name) : require(name);
}

class CachedChunks {
  readonly #folder = dirname(fileURLToPath(import.meta.url));
  readonly #compiled: CompiledCode;
  readonly #modules = new Map<string, { exports: unknown }>();
  readonly #scripts = new Map<string, Script>();
  #isStale = false;

  constructor(cache: CodeCache) {
    this.#compiled = cache.kept;
    // V8 compiles a function when it is first called, so the code is taken at the end.
    process.on("exit", (status) => {
      if (this.#isStale && status !== FAILED) cache.write(() => withUsualFlags(() => this.#codeSoFar()));
    });
  }

  readonly require = (name: string): unknown => {
    if (!name.startsWith("./")) return require(name);
    const path = join(this.#folder, name);
    // Node has loaded the chunks that this file shares with the rest.
    const loaded = this.#modules.get(path) ?? require.cache[path];
    if (loaded) return loaded.exports;
    const module = { exports: {} };
    this.#modules.set(path, module);
    try {
      this.#compile(path).runInThisContext()(module.exports, this.require, module, path, this.#folder);
    } catch (error) {
      this.#modules.delete(path);
      throw error;
    }
    return module.exports;
  };

  #compile(filename: string): Script {
    const source = readFileSync(filename);
    // V8 compares only the length of the source.
    const key = `${crc32(source)} ${source.length}`;
    const cachedData = this.#compiled.get(key);
    const wrapped = `(function (exports, require, module, __filename, __dirname) {${source}\n})`;
    const script = withUsualFlags(() => new Script(wrapped, { filename, cachedData }));
    this.#isStale ||= !cachedData || script.cachedDataRejected === true;
    this.#scripts.set(key, script);
    return script;
  }

  #codeSoFar(): CompiledCode {
    const code = Array.from(this.#scripts, ([key, script]) => [key, script.createCachedData()] as const);
    // Chunks that only other runs needed stay, unless they are another build's. The first chunk differs in every build.
    const isSameBuild = this.#compiled.has(code[0]?.[0] ?? "");
    return new Map([...(isSameBuild ? this.#compiled : []), ...code]);
  }
}
