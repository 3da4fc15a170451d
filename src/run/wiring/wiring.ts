import type { Files, TemporaryFolder } from "../../model/files.ts";
import type { Environment } from "../../model/processes.ts";
import type { RunningProxy } from "../../proxy/proxy.ts";
import type { Trust } from "../trust.ts";

export type Mode = "record" | "replay" | "fork";

/** See docs/shim-protocol.md. */
export interface ValueSettings {
  readonly log: string;
  readonly recorded?: string;
  readonly keepEntropy: boolean;
  readonly startedAt: number;
  readonly launchedAt: number;
}

/** How a run keeps or gives back its clock and random values. */
export interface ValueWiring {
  readonly settings: ValueSettings;
  /** For the program itself. */
  readonly env: Environment;
  /** For a child process that has none of its own. */
  readonly defaults: Environment;
}

export interface WiringContext {
  readonly mode: Mode;
  /** The environment that the program would have had without us. */
  readonly inherited: Environment;
  readonly command: readonly string[];
  /** The recorded program had a proxy of its own, so it may count on seeing one. */
  readonly proxied: boolean;
  readonly proxy: RunningProxy;
  readonly trust: Trust;
  readonly files: Files;
  /** The run's private folder. */
  readonly folder: TemporaryFolder;
  /** Where the shims' source is. Undefined when they are switched off. */
  readonly shims: string | undefined;
  readonly values: ValueWiring | undefined;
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
  readonly mode: Mode;
  readonly folder: string;
  readonly proxy: { readonly host: string; readonly port: number; readonly authorization: string };
  readonly certificate: string;
  readonly proxied: boolean;
  readonly defaults: Environment;
  readonly values: ValueSettings | undefined;
}

export const SETTINGS_FILE = "settings.json";
