import type { Files, TemporaryFolder } from "../../model/files.ts";
import type { Environment } from "../../model/processes.ts";
import type { ProxyAccess } from "../../proxy/proxy.ts";
import type { ScopeSettings } from "../../session/scopes/journal.ts";
import type { Mode } from "../../session/session.ts";
import type { Trust } from "../../session/trust.ts";
import type { ValueSettings, ValueWiring } from "../../session/values/value-store.ts";

export interface WiringContext {
  readonly mode: Mode;
  /** The environment that the program would have had without us. */
  readonly inherited: Environment;
  readonly command: readonly string[];
  /** Where the program starts. */
  readonly directory: string;
  /** The recorded program had a proxy of its own, so it may count on seeing one. */
  readonly proxied: boolean;
  /** The program runs inside the gate. */
  readonly gated: boolean;
  /** The gate catches what isn't wired, and did so in the recording too. */
  readonly leftToGate: boolean;
  readonly proxy: ProxyAccess;
  readonly trust: Trust;
  readonly files: Files;
  /** The run's private folder. */
  readonly folder: TemporaryFolder;
  /** Where the shims' source is. Undefined when they are switched off. */
  readonly shims: string | undefined;
  readonly values: ValueWiring | undefined;
  readonly scopes?: ScopeSettings | undefined;
  /** The file in which shims name the code that they load. Undefined if nobody asked. */
  readonly sources: string | undefined;
  /** The file in which shims name the commands that they start and don't keep. Undefined if nobody asked. */
  readonly started?: string | undefined;
  /** Undefined unless some commands are kept. */
  readonly commands?: { settings(context: WiringContext, ours: Required<Wiring>): ToolSettings } | undefined;
}

/** See "Keeping commands" in docs/shim-protocol.md. */
export interface ToolSettings {
  readonly pattern: string;
  readonly names: string;
  readonly standIn: readonly string[];
  readonly env: Environment;
  readonly failed: readonly string[];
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
  readonly gated: boolean;
  readonly defaults: Environment;
  readonly values: ValueSettings | undefined;
  readonly scopes: ScopeSettings | undefined;
  readonly sources: string | undefined;
  readonly started: string | undefined;
  readonly tools: ToolSettings | undefined;
}

export const SETTINGS_FILE = "settings.json";
