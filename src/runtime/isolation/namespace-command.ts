import { spawnSync } from "node:child_process";
import { existsSync } from "node:fs";
import { isAbsolute, join } from "node:path";
import { messageOf } from "../../model/errors.ts";
import { isProcClosed, PROC_IS_CLOSED } from "../deno-permissions.ts";
import { toolEnvironment } from "../process/holder.ts";

/** The words that, put before a command, run it in a new network namespace; or why there are none. */
export type NamespaceCommand = { readonly prefix: readonly string[] } | { readonly obstacle: string };

const TRIAL_TIMEOUT_MS = 10_000;

/** Each brings the loopback up. A slim container image may have only Perl, which sends SIOCSIFFLAGS itself. */
const LOOPBACK_TOOLS: Readonly<Record<string, string>> = {
  ip: "link set lo up",
  ifconfig: "lo up",
  busybox: "ip link set lo up",
  perl: `-e 'socket(S, 2, 2, 0) && ioctl(S, 0x8914, $request = pack("a16 s x22", "lo", 1)) or die "lo: $!\\n"'`,
};

interface Method {
  readonly unshare: readonly string[];
  readonly setpriv: readonly string[];
}

/** Root keeps its rights over other users' files only if it stays in its user namespace. */
const AS_ROOT: Method = { unshare: [], setpriv: [] };
/** The new user namespace's capabilities last until the loopback is up. */
const AS_USER: Method = {
  unshare: ["--user", "--map-current-user", "--keep-caps"],
  setpriv: ["--inh-caps=-all", "--ambient-caps=-all", "--bounding-set=-all"],
};

/** Every tool in the prefix replaces itself with the next, so the command has the process id that was started. */
export function namespaceCommand(): NamespaceCommand {
  if (process.platform !== "linux") return { obstacle: "network namespaces exist only on Linux" };
  if (isProcClosed()) return { obstacle: PROC_IS_CLOSED };
  const [unshare, setpriv] = [find("unshare"), find("setpriv")];
  if (!unshare || !setpriv) return { obstacle: `${unshare ? "setpriv" : "unshare"} isn't on PATH; install util-linux` };
  const loopback = loopbackCommand();
  if (!loopback) return { obstacle: "nothing here can bring up a loopback interface; install ip (iproute2)" };
  let failure: string | undefined;
  for (const method of process.geteuid?.() === 0 ? [AS_ROOT, AS_USER] : [AS_USER]) {
    const prefix = [
      ...[unshare, "--net", ...method.unshare, "--", ...loopback],
      ...[setpriv, ...method.setpriv, "--pdeathsig=KILL", "--"],
    ];
    failure = whyItCannotRun(prefix);
    if (failure === undefined) return { prefix };
  }
  const hint = /not permitted|denied|no space/i.test(failure ?? "") ? "; user namespaces seem to be off here" : "";
  return { obstacle: `a network namespace can't be set up (${failure})${hint}` };
}

function loopbackCommand(): string[] | undefined {
  for (const [name, args] of Object.entries(LOOPBACK_TOOLS)) {
    const path = find(name, ":/usr/sbin:/sbin");
    // Perl warns of a locale that isn't installed.
    if (path) return ["/bin/sh", "-c", `LC_ALL=C "$0" ${args} && exec "$@"`, path];
  }
  return undefined;
}

function find(name: string, morePath = ""): string | undefined {
  const folders = ((process.env.PATH ?? "/usr/bin:/bin") + morePath).split(":").filter(isAbsolute);
  return folders.map((folder) => join(folder, name)).find((path) => existsSync(path));
}

/** Tried beforehand, since these tools fail with the status that means a replay diverged. */
function whyItCannotRun([file = "", ...args]: readonly string[]): string | undefined {
  const { status, signal, stderr, error } = spawnSync(file, [...args, "/bin/sh", "-c", ":"], {
    stdio: ["ignore", "ignore", "pipe"],
    env: toolEnvironment(),
    encoding: "utf8",
    timeout: TRIAL_TIMEOUT_MS,
  });
  if (error) return messageOf(error);
  return status === 0 ? undefined : stderr.trim().split("\n")[0] || `${file} ended with ${signal ?? status}`;
}
