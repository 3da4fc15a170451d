import type { Codecs } from "./codecs.ts";
import type { Disk } from "./disk.ts";
import type { Files, PrivateCache } from "./files.ts";
import type { Network } from "./network.ts";
import type { Environment, Processes } from "./processes.ts";
import type { PrivateKeys } from "./secret-variable.ts";
import type { StoreFiles } from "./store-files.ts";

/** All that the core needs from Node, Bun or Deno. */
export interface Runtime {
  /** Such as `node 20.20.2`. */
  readonly name: string;
  /** Set where loading our code ends the process if no descriptor is free at that moment. */
  readonly mayCrashOnLoad?: boolean;
  /** The folder that holds the shims' source. */
  readonly shims: string;
  /** The folder that holds the script and styles of the viewer's page. */
  readonly viewer: string;
  readonly cache: PrivateCache;
  readonly codecs: Codecs;
  readonly files: Files;
  readonly network: Network;
  readonly privateKeys: PrivateKeys;
  readonly processes: Processes;
  /** How to start the stand-in of a kept command, and the variables that it needs. */
  standIn(): {
    readonly command: readonly string[];
    readonly env: Environment;
    readonly recorderInput: string | undefined;
  };
  /** Loaded when it is first asked for, since only a workspace needs it. */
  disk(): Promise<Disk>;
  /** Loaded when it is first asked for, since only a store or an encrypted file needs it. */
  storeFiles(): Promise<StoreFiles>;
  /** The variables that the text of a `.env` file sets. */
  parseEnvFile(text: string): Promise<Environment>;
  /** Shows a file in the user's browser. Resolves to false if none could be started. */
  openBrowser(path: string): Promise<boolean>;
}
