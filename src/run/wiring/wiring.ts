import type { Files, TemporaryFolder } from "../../model/files.ts";
import type { Environment } from "../../model/processes.ts";
import type { RunningProxy } from "../../proxy/proxy.ts";
import type { Trust } from "../trust.ts";

export interface WiringContext {
  readonly mode: "record" | "replay";
  /** The environment that the program would have had without us. */
  readonly inherited: Environment;
  readonly command: readonly string[];
  readonly proxy: RunningProxy;
  readonly trust: Trust;
  readonly files: Files;
  /** The run's private folder. */
  readonly folder: TemporaryFolder;
  /** Where the shims' source is. Undefined when they are switched off. */
  readonly shims: string | undefined;
}

export interface Prefix {
  readonly value: string;
  /** Goes between ours and the variable's own value. */
  readonly separator: string;
}

/** What one kind of client needs in its environment, in the program and in every process below it. */
export interface Wiring {
  readonly set?: Environment;
  readonly prepend?: Readonly<Record<string, Prefix>>;
}

/** What a shim is told. See docs/shim-protocol.md. */
export interface ShimSettings extends Required<Wiring> {
  readonly version: 1;
  readonly mode: "record" | "replay";
  readonly folder: string;
  readonly proxy: { readonly host: string; readonly port: number; readonly authorization: string };
  readonly certificate: string;
}

export const SETTINGS_FILE = "settings.json";
