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

function after(script: string, command: readonly string[]) {
  return ["sh", "-c", `${script} && exec "$@"`, "sh", ...command];
}
