/** See docs/shim-protocol.md. */
export interface Settings {
  readonly version: number;
  readonly mode: "record" | "replay" | "fork";
  readonly folder: string;
  readonly proxy: { readonly host: string; readonly port: number; readonly authorization: string };
  readonly certificate: string;
  readonly proxied: boolean;
  readonly gated?: boolean;
  readonly set: Readonly<Record<string, string>>;
  readonly defaults: Readonly<Record<string, string>>;
  readonly values?: ValueSettings;
  readonly sources?: string;
  readonly tools?: ToolSettings;
  readonly started?: string;
  readonly scopes?: ScopeSettings;
  readonly prepend: Readonly<Record<string, { readonly value: string; readonly separator: string }>>;
}

export interface ToolSettings {
  readonly pattern: string;
  readonly names: string;
  readonly standIn: readonly string[];
  readonly env: Readonly<Record<string, string>>;
  readonly failed: readonly string[];
}

export interface ScopeSettings {
  readonly journal: string;
  readonly untouched: readonly string[];
  readonly replayed?: { readonly kind: string; readonly listener?: string; readonly client?: string };
}

/** How a process stands to the requests and jobs that are kept apart. */
export interface Scoping {
  readonly scopes: import("./scopes/types.d.ts").Scopes;
  /** It is a worker of `node:cluster`. */
  readonly isWorker: boolean;
  /** It was started inside a scope, and all that it does is that scope's. */
  readonly isChild: boolean;
}

export interface ValueSettings {
  readonly log: string;
  readonly recorded?: string;
  readonly keepEntropy: boolean;
  readonly startedAt: number;
  readonly launchedAt: number;
}

/** What each part of the shim is given. */
export interface Shim {
  readonly settings: Settings;
  readonly settingsPath: string;
  readonly runtime: "node" | "bun" | "deno";
  /** True in a process that has outlived the run. */
  hasEnded(): boolean;
  /**
   * Only under a test runner, where the shim is loaded late and is idle between marked tests. There `settings` and
   * `settingsPath` change, so a part reads them when it uses them.
   */
  isIdle?(): boolean;
  /** Under a test runner: whether this process listens there, by any means. */
  listensOn?(host: string, port: number): boolean;
  /** Under a test runner that fakes this clock beneath our hooks. */
  isClockFaked?(source: import("./values/types.d.ts").Source): boolean;
  /** The CODEINSTANCES_PARENT for a child that is being started. Absent when values are off. */
  nameChild?(): string | undefined;
  /** Absent unless requests and jobs are kept apart. */
  scoping?: Scoping;
  /** The header that names the owner of one of Bun's native WebSockets, if it is to have one. */
  ownerHeader?(target: unknown, options: Record<string, unknown>): [name: string, value: string] | undefined;
  /** Runs `hook` before anything can use one of these built-in modules. If it fails, the user is told of `action`. */
  whenLoaded(names: readonly string[], action: string, hook: () => void): void;
  /** Tells the user, once the run has ended. */
  warn(action: string, error: unknown): void;
}

export type Variables = Record<string, string | undefined>;

export type ConnectOptions = import("node:net").TcpNetConnectOpts & {
  readonly blockList?: import("node:net").BlockList;
  readonly path?: string;
  readonly socket?: unknown;
  readonly fd?: number;
};

/** libuv's side of a socket. */
export interface Handle {
  reading: boolean;
  readStop(): void;
  /** Bun only. */
  resume?(): void;
  hasRef?(): boolean;
  /** On Bun, only a mock's. */
  readonly connect?: unknown;
  /** Of a TLS handle, the TCP one under it. */
  readonly _parent?: Handle;
}

/** With the members that the runtimes keep to themselves. */
export type Socket = import("node:net").Socket & {
  connecting: boolean;
  encrypted?: boolean;
  _handle: Handle | null;
  _host: string | null;
};

/** What a socket's `connect` was before the shim. */
export type NativeConnect = (this: Socket, options: object) => unknown;

/** The part of a connection that differs between runtimes. */
export interface Dialler {
  /** Checks the options and leaves the socket connecting. */
  hold(socket: Socket, options: ConnectOptions): void;
  /**
   * Joins a held socket to `host` by way of the proxy, unless a mock takes it. `onAnswer` is called before the socket
   * says `connect`.
   */
  join(socket: Socket, options: ConnectOptions, host: string, onAnswer: (failure?: string) => void): void;
}

interface BunPluginBuilder {
  onLoad(which: { filter: RegExp }, hook: (asked: { path: string }) => void): void;
  onResolve(which: { filter: RegExp }, hook: (asked: { path: string; importer: string }) => void): void;
}

declare global {
  const Deno: {
    readonly mainModule: string | undefined;
    readonly permissions: { querySync(descriptor: { name: string; host?: string; path?: string }): { state: string } };
  };
  const Bun: {
    readonly $: Record<"Shell" | "ShellPromise", { readonly prototype: object }>;
    readonly main: string;
    readonly version: string;
    readonly semver: { order(one: string, other: string): number };
    readonly Transpiler: new (options: { loader: string }) => { scanImports(text: string): { path: string }[] };
    resolveSync(name: string, folder: string): string;
    plugin(plugin: { name: string; setup(build: BunPluginBuilder): void }): void;
  };
}

/** Takes the place of a function. `call` runs the function itself, with the same arguments unless it is given others. */
export type Around<Receiver, Args = unknown[]> = (
  call: (args?: unknown[]) => unknown,
  args: Args,
  receiver: Receiver,
) => unknown;
