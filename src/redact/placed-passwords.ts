// Passwords that are known by their place in a command line, and so may be as short and plain as they like.
import { isScript, SCRIPT_WORD, unquoted } from "./command-credentials.ts";

export interface PasswordPlace {
  /** Tested on the words before the password's own, joined by spaces. */
  readonly after: RegExp;
  /** Matches the password in its word. Without this, it is the whole word. */
  readonly inWord?: RegExp;
}

type Change = (password: string) => string;

/** These limits keep a long line from taking a long time. */
const MOST_WORDS_BACK = 40;
const LONGEST_WORD = 4096;

/** A container is often named after its program, and in `docker run --name mysql -p3306:3306` there is no password. */
const after = (programs: string, rest: string): RegExp =>
  new RegExp(`(?:^|[ /])(?<!--(?:name|hostname|network) )(?:${programs})${rest}$`, "s");

export const REDIS_PLACES: readonly PasswordPlace[] = [
  {
    after: after(
      "(?:redis|valkey)-(?:cli|server|benchmark)",
      " (?:.* )?(?:-a|--pass|AUTH|(?:--)?(?:requirepass|masterauth))",
    ),
  },
];

/** These aren't for the run's own command line, which a replay runs with what the file has. */
export const KEPT_COMMAND_PLACES: readonly PasswordPlace[] = [
  // For these clients it is a switch, which asks for a prompt.
  { after: /^(?!.*\b(?:psql|pg_|mysql|mariadb)).* --pass(?:word|wd|phrase)$/s, inWord: /^[^-].*/s },
  { after: /^/, inWord: /(?<=^--pass(?:word|wd|phrase)=).+/s },
  { after: after("sshpass", " -p") },
  { after: after("sshpass", ""), inWord: /(?<=^-p).+/s },
  { after: after("mysql\\w*|mariadb[\\w-]*", "(?: .*)?"), inWord: /(?<=^-p).+/s },
  { after: after("mongo(?:sh|dump|restore|export|import)?", " (?:.* )?-p") },
  { after: after("docker|podman|nerdctl|buildah|skopeo|helm registry|az|oc", " login (?:.* )?-p") },
  { after: after("curl", " (?:.* )?(?:-u|--user)"), inWord: /(?<=^[^:]*:).+/s },
  { after: after("curl", " (?:.* )?(?:-b|--cookie)"), inWord: /(?<=^[^=]*=).+/s },
  // As OpenSSL takes them.
  { after: / -(?:pass(?:in|out|word)?)$/, inWord: /(?<=^pass:).+/s },
  { after: / set \S*(?:secret_access_key|session_token|_authToken|[._]password)$/ },
  // A connection string of libpq's, or of ODBC's.
  { after: /^/, inWord: /(?<=^(?:\w+=(?:\{[^}]*\}|[^\s;{]*)[ ;]+)+(?:password|pwd)=)(?:'[^']*'|[^\s;]+)/i },
  // As in git's `-c http.extraHeader=…`.
  { after: /^/, inWord: /(?<=^[\w.:/-]+=authorization: *\w+ )\S+$/i },
];

/** Such a command takes a password as the first line of its input. */
export const READS_PASSWORD = /--password-stdin\b|--with-token\b|--passphrase-fd[ =]0\b|\bsudo(?: -\w+)* -[a-z]*S/;

/** After `-c` there may also be another option, or a setting of git's. */
const NO_SCRIPT = /^\S*$|^\w+\.\S+=/;
const PIECE_OF_SCRIPT = new RegExp(`${SCRIPT_WORD.source}|[;&|\\n]`, "g");
const READER = `[^;&|\\n]{0,500}(?:${READS_PASSWORD.source})`;
const FED_IN_SCRIPT = new RegExp(
  `(\\b(?:echo(?: -n)?|printf(?: ["']?%s\\S*)?) +)(${SCRIPT_WORD.source})(?= *\\|${READER})|` +
    `((?:${READS_PASSWORD.source})[^;&|\\n]{0,500}<<< *)(${SCRIPT_WORD.source})`,
  "g",
);

/** Gives each word with `change` applied to the passwords in these places, in the script of `sh -c` too. */
export function withPasswords(command: readonly string[], places: readonly PasswordPlace[], change: Change): string[] {
  function inWord(words: readonly string[], at: number, word: string): string {
    if (word.length > LONGEST_WORD) return word;
    const before = words
      .slice(Math.max(0, at - MOST_WORDS_BACK), at)
      .join(" ")
      .slice(-LONGEST_WORD);
    const place = places.find((one) => (one.inWord?.test(word) ?? word !== "") && one.after.test(before));
    return place ? word.replace(place.inWord ?? /^.*$/s, change) : word;
  }
  function inScript(script: string): string {
    const words: string[] = [];
    return script.replace(PIECE_OF_SCRIPT, (piece) => {
      if (/^[;&|\n]$/.test(piece)) {
        words.length = 0;
        return piece;
      }
      const at = words.push(unquoted(piece)) - 1;
      return inShellWord(piece, (word) => inWord(words, at, word));
    });
  }
  return command.map((word, at) =>
    isScript(command, at) && !NO_SCRIPT.test(word) ? inScript(word) : inWord(command, at, word),
  );
}

/** The same for a password that a script writes to the input of a command which `READS_PASSWORD`. */
export function withFedPasswords(command: readonly string[], change: Change): string[] {
  const hide = (_: string, echo?: string, echoed = "", reader = "", given = ""): string =>
    (echo ?? reader) + inShellWord(echo ? echoed : given, change);
  return command.map((word, at) => (isScript(command, at) ? word.replace(FED_IN_SCRIPT, hide) : word));
}

/** A word that the shell would fill in names its password rather than holding it, and stays. */
function inShellWord(written: string, change: Change): string {
  const word = unquoted(written);
  const changed = /[$`]/.test(written.replace(/'[^']*'/g, "")) ? word : change(word);
  if (changed === word) return written;
  return written.includes(word) ? written.replace(word, () => changed) : `'${changed}'`;
}
