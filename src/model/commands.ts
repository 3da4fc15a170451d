// What the recorder and the stand-in of a kept command tell each other. See docs/shim-protocol.md.
import type { Ending } from "./events.ts";

/** Set for the stand-in and for the real command, to a value that is the run's alone. What they do is left unrecorded. */
export const COMMAND_MARK = "CODEINSTANCES_COMMAND";
/** Tells the stand-in how to reach the recorder, as a JSON `StandInWiring`. */
export const RECORDER_VARIABLE = "CODEINSTANCES_RECORDER";
/** Stands before the name of each variable that is meant for the real command. */
export const FOR_COMMAND = "CODEINSTANCES_FOR_";

/** As with `env` and `timeout`, this status says that the wrapper failed and not the command. */
export const REFUSED_STATUS = 125;

export interface StandInWiring {
  readonly port: number;
  readonly authorization: string;
  /** Whether the command may run although the recorder is gone. */
  readonly mayRunAlone: boolean;
  /** Identifies the recorder's own standard input, which the run's program may have been given as it is. */
  readonly recorderInput: string | undefined;
  /** The words that start another stand-in. */
  readonly standIn: readonly string[];
}

/** A command as a shim describes it. */
export interface AskedCommand {
  readonly program: string;
  readonly path?: string | undefined;
  readonly cwd: string;
  readonly inheritsInput?: boolean | undefined;
  readonly descriptors?: readonly number[] | undefined;
  readonly commands?: readonly (readonly string[])[] | undefined;
  /** Set if no pattern names it: it runs a script with a command that one does, or it is a shell whose input may. */
  readonly because?: "input" | "script" | undefined;
  readonly scripts?: readonly string[] | undefined;
  readonly nth?: number | undefined;
  /** Names what started it. `turn` counts the kept commands of that starter, from 1. */
  readonly starter?: string | undefined;
  readonly turn?: number | undefined;
  /** The id of the request, job or process that started it, where those are kept apart. */
  readonly scope?: string | undefined;
  readonly ask?: string | undefined;
  /** Set by a stand-in for its successor, which carries what the command's background processes print. */
  readonly background?: boolean | undefined;
}

/**
 * `given`: input was waiting, or had ended, as the command started. `later`: its pipe was open and empty. Of the other
 * kinds, the stand-in reads nothing.
 */
export const INPUT_KINDS = ["given", "later", "none", "inherited", "terminal"] as const;
export type InputKind = (typeof INPUT_KINDS)[number];

/** The stand-in's first message. */
export interface CommandStart extends AskedCommand {
  /** The first is the name that the program sees for itself. */
  readonly args: readonly string[];
  readonly input: InputKind;
  /** Identifies an `inherited` input that may have something to read. */
  readonly unreadInput?: string | undefined;
  /** The text of `scripts`. It is compared, or an edit to a script that nobody asked to keep would pass unseen. */
  readonly script?: string | undefined;
}

/** How to take our own settings out of the real command's environment. */
export interface Unwiring {
  /** A variable that still has our value gets the one that it replaced, or goes if there was none. */
  readonly set: Readonly<Record<string, readonly [ours: string, replaced?: string]>>;
  readonly prepend: Readonly<Record<string, { readonly value: string; readonly separator: string }>>;
  /** The user's proxy settings, which we took away. */
  readonly hidden: Readonly<Record<string, string>>;
}

/** Tells the stand-in to start the real command, and to connect that under this id. */
export interface RunOrder {
  readonly id: string;
  readonly unwiring: Unwiring;
}

/** With an `error`, such as `ENOENT`, the command never started, and has neither code nor signal. */
export interface CommandEnding extends Ending {
  readonly error?: string | undefined;
  /** It ended with some of its input unread, so how much of that was kept is a matter of timing. */
  readonly leftInput?: boolean | undefined;
  /** How many bytes it read of a file that it shares with its caller. */
  readonly consumed?: number | undefined;
  /** A process that it started still holds its output. What that prints is a call of its own. */
  readonly outlived?: boolean | undefined;
}
