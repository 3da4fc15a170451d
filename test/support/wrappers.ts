import { toolchain } from "./toolchains.ts";

/** Turns a command into one that runs it in other surroundings. */
export type Wrapper = (command: readonly string[]) => string[];

/** A real terminal: stdin is what is typed, and stdout is the screen. Needs `script`. */
export const inTerminal: Wrapper = (command) => {
  const quoted = command.map((word) => `'${word.replaceAll("'", "'\\''")}'`);
  return [toolchain("script"), "-qefc", `exec ${quoted.join(" ")}`, "/dev/null"];
};

/** A network namespace with a loopback of its own and no way out. Needs `unshare`. */
export const withoutNetwork: Wrapper = (command) => [
  toolchain("unshare"),
  "-rn",
  ...after("ip link set lo up", command),
];

/** Writes past this size fail, as on a full disk. */
export function withFileSizeLimit(bytes: number): Wrapper {
  return (command) => after(`trap '' XFSZ && ulimit -f ${Math.ceil(bytes / 512)}`, command);
}

/** The folder is a file system of this size, whose files are copied out when the command ends. Needs `unshare`. */
export function withSmallDisk(folder: string, bytes: number): Wrapper {
  const mount = `mkdir -p "$0" && exec 9<"$0" && mount -t tmpfs -o size=${bytes} tmpfs "$0" || exit`;
  const script = `${mount}; "$@" 9<&-; status=$?; cp -R "$0/." /proc/self/fd/9/; exit $status`;
  return (command) => [toolchain("unshare"), "-rm", "sh", "-c", script, folder, ...command];
}

/** A user who isn't root, and so is held to file modes. Needs `unshare`. */
export const withoutPrivileges: Wrapper = (command) => [
  toolchain("unshare"),
  "--map-user=1000",
  "--map-group=1000",
  ...command,
];

/** A runtime raises its own soft limit, so this sets the hard one too. Needs `prlimit`. */
export function withDescriptorLimit(count: number): Wrapper {
  return (command) => [toolchain("prlimit"), `--nofile=${count}`, ...command];
}

function after(script: string, command: readonly string[]) {
  return ["sh", "-c", `${script} && exec "$@"`, "sh", ...command];
}

/** As in a default container. The limit belongs to the new user namespace alone. Needs `unshare`. */
export const withoutMounts: Wrapper = (command) => [
  toolchain("unshare"),
  "-r",
  ...after("echo 0 > /proc/sys/user/max_mnt_namespaces", command),
];
