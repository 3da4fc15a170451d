export type ErrorCode =
  /** An option or argument is wrong. */
  | "usage"
  /** A file can't be opened, read or written. */
  | "file"
  /** A file isn't an instance. */
  | "foreign"
  /** An instance was changed after it was written. */
  | "damaged"
  /** An instance has a newer format version than this release reads, or requires a feature that it lacks. */
  | "version"
  /** Input is past one of the limits in docs/limits.md. */
  | "limit"
  /** A store can't be reached, or turns us away. */
  | "store"
  /** The program can't be started. */
  | "start";

/** A failure that the user can act on. Its message is one line that names the cause. */
export class CodeInstancesError extends Error {
  override readonly name = "CodeInstancesError";
  readonly code: ErrorCode;

  constructor(code: ErrorCode, message: string, options?: ErrorOptions) {
    super(message, options);
    this.code = code;
  }
}

/** How a message refers to an option: the library says `ignoreHosts` where the command line says `--ignore-host`. */
export interface Spelling {
  name(option: string): string;
  /** The words that follow "give". */
  toGive(option: string): string;
}

const AS_OPTIONS: Spelling = { name: (option) => option, toGive: (option) => `the option ${option}` };

/** A `usage` error that one option is the cause of. */
export class OptionError extends CodeInstancesError {
  /** As the library names it, such as `ignoreHosts`. */
  readonly option: string;
  /** Words that can follow the option's name, such as `must be true or false`. */
  readonly problem: string;
  readonly #sentence: (spelling: Spelling) => string;

  /** The message is the option's name and then the problem, unless a `sentence` words it otherwise. */
  constructor(
    option: string,
    problem: string,
    sentence = (spelling: Spelling): string => `${spelling.name(option)} ${problem}`,
  ) {
    super("usage", sentence(AS_OPTIONS));
    this.option = option;
    this.problem = problem;
    this.#sentence = sentence;
  }

  /** The message, for someone who knows the options by other names. */
  messageIn(spelling: Spelling): string {
    return this.#sentence(spelling);
  }
}

/** A file or folder that a job couldn't deal with. The job goes on with the others. */
export interface FileError {
  readonly file: string;
  readonly error: CodeInstancesError;
}

export function wrongText(option: string, wanted: string, text: string): OptionError {
  return new OptionError(option, `takes ${wanted}, not "${text}"`);
}

export function messageOf(error: unknown, spelling?: Spelling): string {
  if (spelling && error instanceof OptionError) return error.messageIn(spelling);
  return error instanceof Error ? error.message : String(error);
}
