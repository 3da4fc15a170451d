import { readFileSync } from "node:fs";
import { messageOf } from "../../model/errors.ts";
import { isProcClosed, PROC_IS_CLOSED } from "../deno-permissions.ts";

/** The kernel puts an unconnected one of these in every namespace once its tunnel module is loaded. */
const HARMLESS_INTERFACE = /^(?:lo|(?:tunl|sit|gre|gretap|erspan|ip_vti|ip6_vti|ip6tnl|ip6gre)0)$/;

/** A network interface through which this process could reach another host. Only for Linux. */
export function interfaceLeadingOut(): string | undefined {
  const names: string[] = readFileSync("/proc/self/net/dev", "latin1").match(/[^\s:]+(?=:)/g) ?? [];
  return names.find((name) => !HARMLESS_INTERFACE.test(name));
}

/** Undefined only if the kernel confirms that this process, and so its programs, has nothing but a loopback. */
export function whyNotIsolated(): string | undefined {
  if (process.platform !== "linux") return "network namespaces exist only on Linux";
  if (isProcClosed()) return PROC_IS_CLOSED;
  try {
    const name = interfaceLeadingOut();
    return name && `this process has the network interface ${name}; start it in a namespace with only a loopback`;
  } catch (error) {
    return `this process's network interfaces can't be listed (${messageOf(error)})`;
  }
}
