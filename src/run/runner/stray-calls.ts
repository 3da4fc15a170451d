// A stray call is one that a runner's process makes past the proxy: outside every test, or over UDP or a Unix socket.
// There is no gate in that process, so its plugin asks what to do with each one that it sees.
import { type Endpoint, isLoopback, isUnixSocket, parseEndpoint, socketPathOf } from "../../model/address.ts";
import type { HostPattern } from "../../model/host-pattern.ts";
import type { SocketOwner } from "../../model/processes.ts";
import type { Runtime } from "../../model/runtime.ts";
import type { StrayCall, StrayVerdict } from "../../model/test-runner.ts";
import { isSystemSocket } from "../../proxy/gate/system-sockets.ts";
import { instanceOfTest } from "./test-files.ts";

export function judgeStrayCall(
  runtime: Runtime,
  call: StrayCall,
  { allow, passthrough }: Readonly<Record<"allow" | "passthrough", HostPattern | undefined>>,
): StrayVerdict {
  const { to, kind, where, file, names, mode } = call;
  const endpoint = parseEndpoint(to);
  const hasFile = (name: string): boolean => runtime.files.kindOf(instanceOfTest(file, name)) !== undefined;
  const isReplayed = names !== undefined && (mode === "replay" || (mode === "once" && names.every(hasFile)));
  if (endpoint && (allow?.(endpoint) || (!isReplayed && passthrough?.(endpoint)))) return {};
  const owner = endpoint ? ownerOf(runtime, endpoint, call) : "other";
  if (owner === "own") return {};
  // The caller may be waiting for its own server to listen there. UDP, though, is sent whether or not anyone listens.
  if (owner === undefined) return { askAgain: kind === "stream" };

  const what = { stream: "a call", datagram: "UDP", query: "a DNS query" }[kind];
  const allowIt = `add ${JSON.stringify(to.replace(/^unix:(?=\/)/, ""))} to "allow" in codeinstances.json`;
  const isRefused = isReplayed && owner === "other";
  if (where === undefined) {
    if (!isRefused) return { note: `${what} to ${to} went live and isn't recorded; to let it on replay, ${allowIt}` };
    return { isRefused, note: `refused ${what} to ${to}, since it can't be replayed; to let it go live, ${allowIt}` };
  }
  const outcome = isRefused ? "was refused, since the tests are replayed" : "went live, and is in no test's file";
  return {
    isRefused,
    note: `${what} to ${to} ${where} ${outcome}; make it in the test or its own set-up, or ${allowIt}`,
  };
}

/** Undefined where nothing listens. Only Linux says whose a server on this machine is. */
function ownerOf({ processes, files }: Runtime, endpoint: Endpoint, call: StrayCall): SocketOwner | "unknown" {
  const path = isUnixSocket(endpoint) ? socketPathOf(endpoint) : undefined;
  if (isSystemSocket(endpoint)) return "own";
  if (path === undefined && !isLoopback(endpoint.host)) return "other";
  const [owners, members] = [processes.socketOwners(), { pid: call.runner, marker: "" }];
  if (!owners) return path === undefined || files.kindOf(path) ? "unknown" : undefined;
  if (path !== undefined) return owners.unix(path, members);
  if (call.kind === "stream") return owners.listener(endpoint.port, members);
  // A container's name server is on a loopback address, from which its queries are led to another port.
  return owners.udp(endpoint.port, members) ?? (endpoint.port === 53 ? "other" : undefined);
}
