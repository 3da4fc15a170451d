import { socketPathOf } from "../../model/address.ts";
import { decodeUtf8 } from "../../model/bytes.ts";
import type { Runtime } from "../../model/runtime.ts";
import { newAuthority } from "../../proxy/new-authority.ts";
import { ProxyServer } from "../../proxy/proxy.ts";
import type { Caller } from "../../session/replay-session.ts";
import { listen, type Session, type SessionHost } from "../../session/session.ts";
import type { SessionSettings } from "../../session/settings.ts";
import { gatherTrust } from "../../session/trust.ts";
import { ClientReports } from "../client-reports.ts";
import { startedCommands } from "../commands/started-commands.ts";
import { ownServers } from "../own-servers.ts";
import { watchShims } from "../shim-warnings.ts";
import { keptCommands } from "../wired-session.ts";
import { programEnvironment } from "../wiring/program-environment.ts";
import { SETTINGS_FILE, type ShimSettings, type WiringContext } from "../wiring/wiring.ts";
import { type ReusedFolder, reusedFolder } from "./reused-folder.ts";

/** What one test leaves in the folder that would mislead the next. */
const ONE_TESTS_ENTRIES = ["claims", "recorded", "shims", "clients", "started", "values.jsonl"];

/** A test's session while it listens. */
export interface WiredTest {
  readonly settings: ShimSettings;
  /** Variables that the test's own process needs, so that its values come back. */
  readonly env: Readonly<Record<string, string>>;
}

/**
 * The proxy and private folder of one process of a test runner. A shim can't be loaded afresh for each test, so the
 * address, credential and authority stay the same while the sessions behind them change.
 */
export class TestWorker {
  readonly #proxy: ProxyServer;
  readonly #host: SessionHost;
  readonly #context: WiringContext;
  readonly #folder: ReusedFolder;
  readonly #betweenTests: ShimSettings;

  private constructor(proxy: ProxyServer, host: SessionHost, context: WiringContext) {
    this.#proxy = proxy;
    this.#host = host;
    this.#context = context;
    this.#folder = reusedFolder(context.files, context.folder);
    this.#betweenTests = JSON.parse(decodeUtf8(context.files.read(this.settingsPath)));
  }

  /** `pid` is the runner's process. */
  static async open(runtime: Runtime, pid: number): Promise<TestWorker> {
    const { files, processes, shims } = runtime;
    // Never the authority that replays keep on disk: the process goes on trusting it in tests that reach real servers.
    const authority = await newAuthority();
    const folder = files.temporaryFolder();
    const proxy = await ProxyServer.start(runtime);
    const owners = processes.socketOwners();
    // Of the runner's children only those that a marked test started have our variables, and run again on replay.
    const ofTests = { pid, isAlone: true, marker: `${folder.path}/` };
    const isOwnClient: SessionHost["isOwnClient"] = owners && ((from, to) => owners.isOwnClient(from, to, ofTests));
    const address = await proxy.reserve(isOwnClient);
    const [inherited, now] = [processes.environment(), Date.now()];
    const values = { log: `${folder.path}/values.jsonl`, keepEntropy: false, startedAt: now, launchedAt: now };
    const context: WiringContext = {
      mode: "replay",
      inherited,
      command: [],
      directory: processes.directory(),
      proxied: false,
      gated: false,
      leftToGate: false,
      proxy: { ...address, certificate: authority.certificate, close: () => proxy.close() },
      trust: gatherTrust(runtime, inherited, []),
      files,
      folder,
      shims,
      values: { settings: values, env: {}, defaults: {} },
      sources: undefined,
    };
    await programEnvironment(context);
    const host: SessionHost = {
      proxy,
      lasting: { address, authority },
      isOwnClient,
      isOwnServer: ownServers(owners, () => ofTests),
      localSockets: owners && {
        unix: (endpoint) => owners.unix(socketPathOf(endpoint), ofTests),
        udp: (port) => owners.udp(port, ofTests),
      },
    };
    return new TestWorker(proxy, host, context);
  }

  get settingsPath(): string {
    return `${this.#folder.path}/${SETTINGS_FILE}`;
  }

  /** Serves one test's session for as long as the task lasts. */
  async serve(
    runtime: Runtime,
    session: Session,
    { env, directory = runtime.processes.directory() }: Caller,
    settings: SessionSettings,
    task: (wired: WiredTest) => Promise<void>,
  ): Promise<void> {
    const [{ files }, folder, { onWarning }] = [runtime, this.#folder, settings];
    const { mode, proxied } = session;
    // Between tests, a shim may have added to these.
    folder.empty(ONE_TESTS_ENTRIES);
    const commands = await keptCommands(runtime, session, directory, settings);
    const clients = new ClientReports(files, { env, command: [] });
    const access = await listen(runtime, session, { ...this.#host, commands, clients, onWarning });
    const shimWatch = watchShims(runtime, folder.path, { command: [], env, directory, gated: false });
    try {
      clients.open(folder);
      const values = session.values?.open(files, folder, onWarning);
      await session.variables.open(runtime, folder, directory, []);
      const started = session.commands.onRan && folder.write("started", "");
      const { set, prepend } = this.#betweenTests;
      const context = { ...this.#context, mode, inherited: env };
      const tools = commands?.settings(context, { set: { ...values?.env, ...set }, prepend });
      const own = { mode, proxied, values: values?.settings, defaults: values?.defaults ?? {}, started, tools };
      const wired = { settings: { ...this.#betweenTests, ...own }, env: values?.env ?? {} };
      folder.write(SETTINGS_FILE, JSON.stringify(wired.settings));
      commands?.watch(`${folder.path}/`, []);
      await task(wired);
      await commands?.awaitStarting();
      for (const warning of [...shimWatch.warnings(), ...(commands?.warnings(mode) ?? [])]) onWarning(warning);
      if (started) session.commands.onRan?.(startedCommands(files, started));
    } finally {
      shimWatch.stop();
      commands?.stopWatching();
      await access.close();
      clients.close();
      session.variables.close();
      session.values?.close();
      // Nobody would wipe the secrets that a shim added to it between tests.
      folder.empty(["variables"]);
    }
  }

  dropConnections(): void {
    this.#proxy.dropConnections();
  }

  async close(): Promise<void> {
    await this.#proxy.close();
    this.#folder.remove();
  }
}
