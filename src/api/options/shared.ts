// The options that more than one job has. An option of a single job is declared in that job's file.

import type { FileError } from "../../model/errors.ts";
import type { Progress } from "../../model/watch.ts";
import { absolutePath } from "../../runtime/path-of.ts";
import type { TerminalHandover } from "../terminal-handover.ts";
import { LABELS, WANTED_LABELS } from "./labels.ts";
import { defaulted, type Option, type OptionTable, optional, required } from "./option.ts";
import {
  COMMAND,
  COMMAND_GLOBS,
  ENVIRONMENT,
  HANDOVER,
  HEADERS,
  hosts,
  IGNORE_RULES,
  SIGNAL,
  SKIPPABLE,
  secretPatterns,
  VARIABLE,
} from "./run-types.ts";
import { BOOLEAN, callback, DURATION, listOf, MOMENT, oneOf, PATH, parsedWith, readWith, TEXTS } from "./types.ts";

/** Only the command line has a default: a library shouldn't write a file that its caller didn't name. */
export const DEFAULT_OUTPUT = "run.instance";

const FOLDER = {
  ...parsedWith(PATH, (path) => absolutePath(path)),
  fromText: readWith("a folder", (text) => text || undefined),
};

export const ABSOLUTE_PATHS = listOf(
  "paths",
  parsedWith(PATH, (path) => absolutePath(path)),
);

const SHARED = {
  /** Aborting it ends any program that was started. The promise then rejects with the signal's reason. */
  signal: optional(SIGNAL),
  /** Told how far the job has come. */
  onProgress: optional(callback<[progress: Progress]>()),
  /** Told what the CLI would print as a warning. */
  onWarning: defaulted(callback<[message: string]>(), () => {}),
  /** Told at once of each file or folder that can't be read. */
  onError: optional(callback<[failure: FileError]>()),

  /** The store in which an id by itself is looked for, and which a job takes if it is given no path. */
  store: optional(PATH, { "--store <ADDRESS>": "The default store: s3://BUCKET/PREFIX, or a folder" }),
  /** Files of secret keys, as age-keygen writes them, for runs that are encrypted. */
  identity: defaulted(listOf("paths", PATH), [], {
    "--identity <FILE>": "Open encrypted runs with the age key in this file",
  }),
  /** Public keys of age. What is pushed can then be read only with one of their secret keys. */
  encryptTo: defaulted(TEXTS, [], { "--encrypt-to <RECIPIENT>": "Encrypt what is pushed for this public key of age" }),
  /** Only runs that started then or later. */
  since: optional(MOMENT, { "--since <WHEN>": "Only runs started since 12h ago, or since 2026-03-01T22:00" }),
  /** Only runs that started before then. */
  until: optional(MOMENT, { "--until <WHEN>": "Only runs started before then" }),
  /** Only runs that have all of these labels, each as `name=value`, or as `name` for any value. */
  withLabels: defaulted(WANTED_LABELS, [], { "--label <LABEL>": "Only runs with this label, as NAME=VALUE or NAME" }),
  /** Each as `name=value`. They are kept in the file, to find the run by. */
  labels: defaulted(LABELS, [], { "--label <LABEL>": "Keep this label with the run, as NAME=VALUE" }),

  /** By default, the recorded command. Give your own for a file that you don't trust. */
  command: optional(COMMAND),
  /** The environment that programs get, in place of this process's own. Its secrets are kept out of the file. */
  env: optional(ENVIRONMENT),
  /** False leaves the clock and random values alone. */
  values: defaulted(BOOLEAN, true, { "--no-values": "Leave the clock and random values alone" }),
  /** False loads no code of ours into programs, so that only proxy variables reach them. */
  shims: defaulted(BOOLEAN, true, { "--no-shims": "Load no code of ours into Python and JavaScript programs" }),
  /**
   * True demands the gate, which catches every connection on Linux, and false does without it. By default it is used
   * wherever it works, but not to record where it would keep programs such as `sudo` from working.
   */
  gate: optional(BOOLEAN, {
    "--gate": "Catch every connection at the kernel, or refuse to run",
    "--no-gate": "Catch only what shims and proxy variables reach",
  }),
  /** The program's working directory. Other paths stay relative to this process's own. */
  cwd: optional(FOLDER, { "--cwd <FOLDER>": "Run the program in this folder" }),
  /** Milliseconds until the program and its descendants are ended. */
  timeout: optional(DURATION, { "--timeout <TIME>": "End the program after this long, such as 30s" }),
  /** Given the program's output as it comes, with no credential taken out. */
  onOutput: optional(callback<[stream: "stdout" | "stderr", bytes: Uint8Array]>()),
  /**
   * True refuses to run programs that aren't cut off from the network, and false doesn't look. The library can't move
   * its caller, so they are cut off only if this process is in a network namespace with nothing but a loopback.
   */
  isolate: optional(BOOLEAN, {
    "--isolate": "Refuse to run where programs can't be cut off from the network",
    "--no-isolate": "Don't cut programs off from the network",
  }),

  /** A file that is already there is moved to a numbered name. */
  output: required(PATH, { "-o, --output <FILE>": `Where to keep the run (default: ${DEFAULT_OUTPUT})` }),
  /** Names of the variables to keep, and to set again on replay. */
  keepEnv: defaulted(listOf("variables' names", VARIABLE), [], {
    "--env <NAME>": "Keep this variable, and set it again on replay",
  }),
  /** Also keep the key material that programs draw. */
  keepEntropy: defaulted(BOOLEAN, false, { "--keep-entropy": "Also keep the key material that the program draws" }),
  /** Hosts, as `HOST` or `HOST:PORT`, whose connections go through untouched and unrecorded. */
  passthrough: defaulted(hosts("passthrough"), [], {
    "--passthrough <HOST>": "Leave this host's connections untouched and unrecorded",
  }),
  /** Globs on a command's name or whole line. Each command that fits is kept as a call, and a replay doesn't run it. */
  tool: defaulted(COMMAND_GLOBS, [], { "--tool <PATTERN>": "Keep the commands that this glob fits, as calls" }),
  /** Leave credentials in the file. */
  keepSecrets: defaulted(BOOLEAN, false, { "--keep-secrets": "Don't redact credentials" }),
  /** Patterns whose matches are kept out of the file, or were. */
  redact: defaulted(secretPatterns("redact"), [], { "--redact <REGEX>": "Treat what this matches as a secret" }),

  /** Files and folders of the workspace that come from today's disk, as the program's own code does. */
  current: defaulted(ABSOLUTE_PATHS, [], { "--current <PATH>": "Take this from today's disk, not from the workspace" }),
  /** Run even the program's own code as the workspace has it. */
  asRecorded: defaulted(BOOLEAN, false, { "--as-recorded": "Run the code in the workspace as it was, not as it is" }),
  /** `Name: value`, to send in place of a served request's own header, such as one whose credential isn't in the file. */
  header: defaulted(HEADERS, [], { "--header <HEADER>": "Send the recorded request with this header, as NAME: VALUE" }),
  /** A new or empty folder, in which to leave the workspace as the program left it. */
  keepWorkspace: optional(FOLDER, { "--keep-workspace <FOLDER>": "Leave the resulting workspace in this new folder" }),

  /** Files of further roots to verify servers against. */
  upstreamCa: defaulted(listOf("paths", PATH), [], {
    "--upstream-ca <FILE>": "Also trust these roots when verifying servers",
  }),
  /** Connect elsewhere: `host[:port]=addr[:port]`. */
  resolve: defaulted(TEXTS, [], { "--resolve <RULE>": "Connect elsewhere: host[:port]=addr[:port]" }),
  /** `HOST:PORT` of connections that can't be replayed, and may go live. */
  allow: defaulted(hosts("allow"), [], {
    "--allow <HOST:PORT>": "Let connections that can't be replayed go live to this",
  }),

  /** Values that may vary: a JSON path, a parameter or a `/pattern/`. */
  ignore: defaulted(IGNORE_RULES, [], {
    "--ignore <RULE>": "Let a value vary: a JSON path, a parameter or a /pattern/",
  }),
  /** A request to a model that differs only inside tool results gets its recorded answer, with a note. */
  ignoreToolResults: defaulted(BOOLEAN, false, {
    "--ignore-tool-results": "Let a request to a model differ inside its tool results",
  }),
  /** Calls to these hosts neither count nor go out. */
  ignoreHosts: defaulted(hosts("ignoreHosts"), [], {
    "--ignore-host <HOST>": "Calls to this host neither count nor go out",
  }),
  /** Recorded calls that the program needn't make, such as a download that it has cached: a host, or a URL and all below it. */
  maySkip: defaulted(SKIPPABLE, [], {
    "--may-skip <URL>": "The program needn't make the recorded calls to this URL or host",
  }),
  /** `recorded` keeps the gaps before each answer and chunk. By default, `instant`. */
  pace: defaulted(oneOf(["instant", "recorded"]), "instant", {
    "--pace <PACE>": "instant, or recorded to keep the recorded gaps",
  }),
  /** Globs for the kept commands that run for real. What they print, and how they end, is compared with the recording. */
  runTool: defaulted(COMMAND_GLOBS, [], { "--run-tool <PATTERN>": "Run this kept command for real, and compare" }),
  /** Demand the recorded order of requests. */
  strict: defaulted(BOOLEAN, false, { "--strict": "Demand the recorded order of requests" }),
  /** Give a changed request the nearest unused answer. That is still a divergence. */
  loose: defaulted(BOOLEAN, false, {
    "--loose": "Give a changed request the nearest unused answer, to see what follows",
  }),
  /** A different stdout, ending or file of the workspace is reported, but doesn't count as a difference. */
  ignoreOutput: defaulted(BOOLEAN, false, { "--ignore-output": "Let a different stdout, exit status or file pass" }),
  /** A different stdout is reported, but doesn't count as a difference. A different ending still does. */
  ignoreStdout: defaulted(BOOLEAN, false, {
    "--ignore-stdout": "Let a different stdout pass, but not another exit status",
  }),
  /** A different stderr isn't even a note. */
  ignoreStderr: defaulted(BOOLEAN, false, { "--ignore-stderr": "Don't note a different stderr" }),
};

/** The published declarations can leave out a member of an interface, but not one of an object's inferred type. */
interface Unpublished {
  /** @internal */
  readonly terminal: Option<TerminalHandover | undefined, TerminalHandover | undefined, false>;
}

type Shared = typeof SHARED & Unpublished;

const BY_NAME: Shared = { ...SHARED, terminal: optional(HANDOVER) };

/** A job's type refers to these by this name, so the published declarations keep each option's comment. */
export type SharedOptions<Names> = {
  readonly [Name in keyof Shared as Name extends Names ? Name : never]: Shared[Name];
};

/** A job's table: its own options, and then the shared ones that are named. */
export function optionTable<Own extends OptionTable, Name extends keyof Shared = never>(
  own: Own,
  ...names: readonly Name[]
): Own & SharedOptions<Name> {
  const shared: OptionTable = Object.fromEntries(names.map((name) => [name, BY_NAME[name]]));
  return { ...own, ...(shared as SharedOptions<Name>) };
}

export const WATCHING = ["signal", "onProgress"] as const;
/** How a run that is stored or encrypted is found and opened. */
export const OPENING = ["store", "identity"] as const;
/** For every job that only reads a run. */
export const READING = [...WATCHING, ...OPENING] as const;
/** For every job that goes through many files. */
export const BATCHING = [...READING, "onError"] as const;
/** Which of those a job takes. */
export const SELECTING = ["since", "until", "withLabels"] as const;
/** For every job that opens a proxy. */
export const PROXYING = [...WATCHING, "onWarning", "env", "redact", "values", "shims"] as const;
/** For every job that starts a program. */
export const STARTING = ["cwd", "gate", "terminal"] as const;
/** For a job that starts its program only once. */
export const ONE_PROGRAM = [...STARTING, "timeout", "onOutput"] as const;
/** What goes into a new recording. */
export const CAPTURING = ["output", "labels", "keepEnv", "keepSecrets", "keepEntropy", "passthrough"] as const;
/** What the program is given again: the copy of a workspace, or the request that it served. */
export const RESTORING = ["current", "asRecorded", "header"] as const;
/** How real servers are reached. */
export const GOING_LIVE = ["upstreamCa", "resolve"] as const;
/** How requests are answered from a recording. */
export const MATCHING = ["ignore", "ignoreToolResults", "ignoreHosts", "pace"] as const;
/** Which of a program's outputs needn't be as recorded. */
export const COMPARING = ["ignoreOutput", "ignoreStdout", "ignoreStderr"] as const;
/** What a replay and a fork both take. */
export const ANSWERING = ["maySkip", ...MATCHING, "allow", ...GOING_LIVE, ...PROXYING, ...OPENING] as const;
/** What a replay may be given, with or without a program. */
export const REPLAYING = ["strict", "loose", ...ANSWERING] as const;
