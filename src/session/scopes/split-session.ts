import { systemClock } from "../../model/clock.ts";
import type { StartEvent } from "../../model/events.ts";
import type { KeptScopeRun } from "../../model/kept-run.ts";
import type { Environment } from "../../model/processes.ts";
import type { Runtime } from "../../model/runtime.ts";
import type { SecretVariable } from "../../model/secret-variable.ts";
import { withoutRepeats } from "../../model/without-repeats.ts";
import { baseUrlChecks } from "../../modes/base-urls.ts";
import { findSecrets } from "../../modes/run-secrets.ts";
import { EarlierWork } from "../../modes/scopes/earlier-work.ts";
import { RunFolder } from "../../modes/scopes/run-folder.ts";
import { scopeWriters } from "../../modes/scopes/scope-log.ts";
import { Splitter } from "../../modes/scopes/splitter.ts";
import { COMMAND_PROTOCOL } from "../../protocols/command/head.ts";
import { namesProxy } from "../../proxy/parent-proxy.ts";
import { closingSummary } from "../closing-summary.ts";
import { VariableFeed } from "../secrets/variable-feed.ts";
import { liveAccess } from "../server-access.ts";
import type { Session } from "../session.ts";
import { type ProgramFacts, toolName } from "../session-log.ts";
import type { RecordingSettings } from "../settings.ts";
import { currentConditions, ValueStore, wantsValues } from "../values/value-store.ts";
import { Journal } from "./journal.ts";

export interface SplitSettings extends RecordingSettings {
  /** The share of the runs that didn't fail to keep, from 0 to 1. */
  readonly sample: number;
  readonly maxSize: number | undefined;
  onKept?(run: KeptScopeRun): void;
}

/** A session that writes an instance for each request or job. */
export interface SplitSession extends Session {
  readonly responder: Splitter;
  readonly folder: RunFolder;
  /** Call before any request or job can begin. */
  begin(program: ProgramFacts): void;
}

/** A server may run for months, and meet ever new hosts to warn of. */
const MOST_WARNINGS = 200;

export async function splitSession(
  runtime: Runtime,
  environment: Environment,
  settings: SplitSettings,
): Promise<SplitSession> {
  const { files, codecs } = runtime;
  const { keepEnv, keepEntropy, tool: tools = [], passthrough } = settings;
  const onWarning = withoutRepeats((message) => settings.onWarning(message), MOST_WARNINGS);
  const servers = liveAccess(runtime, environment, settings);
  const folder = new RunFolder(files, settings.output, settings.maxSize, onWarning);
  const { redactor, stored } = findSecrets(runtime, environment, settings);
  const writerFor = await scopeWriters(redactor);
  const earlier = new EarlierWork();
  const conditions = wantsValues(settings) ? currentConditions(runtime, environment, keepEntropy) : undefined;
  const values =
    conditions &&
    new ValueStore({ conditions, startedAt: Date.now(), keepsOnlyStart: true }, (lines) =>
      earlier.addValues(redactor.valueLines(lines)),
    );
  let start: Omit<StartEvent, "startedAt"> = {
    kind: "start",
    time: 0,
    tool: toolName(runtime),
    requires: ["scope", ...(tools.length > 0 ? [COMMAND_PROTOCOL] : [])],
    ...(tools.length > 0 && { tools }),
    command: [],
    directory: "",
    terminals: [],
    env: Object.fromEntries(keepEnv.map((name) => [name, environment[name] ?? null])),
    proxied: namesProxy(environment),
    values: conditions,
    baseUrls: baseUrlChecks(environment, stored.variables),
    ...stored,
  };
  const known = [...(stored.variables ?? [])];
  function variables(): readonly SecretVariable[] {
    for (const variable of redactor.secrets.takeNewVariables())
      known.push({ ...variable, value: redactor.patterns(variable.value) });
    return known;
  }
  const splitter = new Splitter(
    {
      files,
      clock: systemClock,
      folder,
      redactor,
      earlier,
      writerFor,
      summarize: (file, frames) => closingSummary({ written: () => file.written(), frames }, codecs),
      start: () => start,
      variables,
      onWarning,
    },
    { ...settings, drainJournal: (): void => journal.drain(), drainValues: () => values?.drain() },
  );
  const journal = new Journal(splitter, { untouched: passthrough?.texts ?? [] });
  return {
    mode: "record",
    responder: splitter,
    servers,
    untouched: passthrough ?? (() => false),
    proxied: start.proxied ?? false,
    variables: new VariableFeed(redactor.secrets),
    commands: { tools, isLive: () => true, unusedCalls: () => [] },
    values,
    scopes: journal,
    folder,
    begin(facts): void {
      start = redactor.start({ ...start, ...facts, labels: settings.labels });
    },
  };
}
