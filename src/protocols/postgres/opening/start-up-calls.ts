import { stringChanges } from "../../../match/difference/json-changes.ts";
import type { ByteCallHead } from "../../../model/call-head.ts";
import type { ByteCall } from "../../../model/run.ts";
import type { StartUpPacket } from "../../../wire/postgres/first-packet.ts";
import { SERVER } from "../../../wire/postgres/messages.ts";
import type { CallFinder, FinderSettings, Match, Nearest } from "../../answering.ts";
import { ProgramInput } from "../../program-input.ts";
import type { Route } from "../../wire-format.ts";
import { callName, header, headerText, headFor, identityHeaders } from "../head.ts";
import { answerMessages } from "../outcome.ts";
import { refusalOf } from "../refusal.ts";
import { POSTGRES_ALPN } from "./negotiation.ts";

export function startUpHead(route: Route, { parameters }: StartUpPacket): ByteCallHead {
  return headFor(route, "start-up", [...identityHeaders(parameters), ...(route.secure ? [header("tls", "yes")] : [])]);
}

/** For the protocol's `alpnOf`. Only a start-up says whether its connection had TLS. */
export function startUpAlpn({ request }: ByteCall): string | undefined {
  return headerText(request, "tls") === undefined ? undefined : POSTGRES_ALPN;
}

/** One that failed is an ordinary call, since the program has acted on that failure. */
export function isRoutineStartUp(call: ByteCall): boolean {
  return [...answerMessages(call)].some(({ type }) => type === SERVER.ready);
}

function factsOf(head: ByteCallHead): Record<string, string> {
  return { server: head.endpoint, database: headerText(head, "database") ?? "", user: headerText(head, "user") ?? "" };
}

/**
 * `calls` are the recorded start-ups. The file holds no password to tell a right login from a wrong one, so a user's
 * logins get their answers in recorded order. Any further ones get the last that succeeded.
 */
export function startUpFinder(calls: readonly ByteCall[], { used }: FinderSettings): CallFinder<ByteCallHead> {
  const keyOf = (head: ByteCallHead): string => JSON.stringify(factsOf(head));
  const logins = new Map<string, { readonly calls: ByteCall[]; next: number; success?: ByteCall }>();
  for (const call of calls) {
    const same = logins.get(keyOf(call.request)) ?? { calls: [], next: 0 };
    logins.set(keyOf(call.request), same);
    same.calls.push(call);
    if (isRoutineStartUp(call)) same.success = call;
  }

  function find(request: ByteCallHead): Match {
    const same = logins.get(keyOf(request));
    if (!same) return { kind: "unknown" };
    let call = same.calls[same.next++];
    while (call && used.has(call)) call = same.calls[same.next++];
    call ??= same.success;
    return call ? { kind: "found", call } : { kind: "used-up", answers: same.calls.length };
  }

  function nearest(request: ByteCallHead): Nearest | undefined {
    const live = factsOf(request);
    const compared = [...logins.values()].flatMap(({ calls: [first], success: call = first }) => {
      if (!call) return [];
      const facts = Object.entries(factsOf(call.request)).filter(([path, value]) => value !== live[path]);
      return [
        { call, changes: facts.flatMap(([path, value]) => [...stringChanges({ path }, value, live[path] ?? "")]) },
      ];
    });
    return compared.sort((one, other) => one.changes.length - other.changes.length)[0];
  }

  return {
    idleRules: () => [],
    async identify({ request, program }, then) {
      return then({
        match: find(request),
        input: new ProgramInput(program, []),
        name: () => callName(request),
        nearest: () => nearest(request),
        looseMatch: () => nearest(request),
        script: () => ({
          matchedWhole: true,
          partsFor: (event) => {
            if (event.kind === "data") return [{ kind: "data", bytes: event.bytes.read() }];
            return event.kind === "end" || event.kind === "failure" ? [event] : [];
          },
          breakOff: (why) => refusalOf(why, "FATAL"),
        }),
      });
    },
  };
}
