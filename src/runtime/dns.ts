import { readFileSync } from "node:fs";
import { AUTHORITATIVE_ANSWER, decode, encode, RECURSION_AVAILABLE, RECURSION_DESIRED } from "dns-packet";
import type { Dns, DnsQuery, ResolverSettings } from "../model/network.ts";

const CODES = { "server-failure": 2, "no-such-name": 3 } as const;

function readQuery(bytes: Uint8Array): DnsQuery | undefined {
  let packet: ReturnType<typeof decode>;
  try {
    packet = decode(Buffer.from(bytes));
  } catch {
    return undefined;
  }
  const { id, questions = [] } = packet;
  const [question] = questions;
  if (!question || questions.length > 1) return undefined;
  const { name, type } = question;
  return {
    name: name.toLowerCase(),
    version: type === "A" ? 4 : type === "AAAA" ? 6 : undefined,
    answer(found): Uint8Array {
      const [code, addresses] = typeof found === "string" ? [CODES[found], []] : [0, found];
      // With no time to live, a resolver asks again each time, as it then will on replay.
      const answers = addresses.map((data) => ({
        name,
        type: type === "A" ? ("A" as const) : ("AAAA" as const),
        data,
      }));
      const flags = AUTHORITATIVE_ANSWER | RECURSION_DESIRED | RECURSION_AVAILABLE | code;
      return encode({ type: "response", id, flags, questions, answers });
    },
  };
}

function resolverSettings(): ResolverSettings {
  let lines: string[][] = [];
  try {
    lines = readFileSync("/etc/resolv.conf", "latin1")
      .split("\n")
      .map((line) => line.trim().toLowerCase().split(/\s+/));
  } catch {
    // Resolvers then ask this machine.
  }
  const valuesOf = (...keys: string[]): string[] =>
    lines.flatMap(([key = "", ...rest]) => (keys.includes(key) ? rest : []));
  const servers = valuesOf("nameserver");
  return { servers: servers.length > 0 ? servers : ["127.0.0.1", "::1"], searchDomains: valuesOf("search", "domain") };
}

export const dns: Dns = { readQuery, resolverSettings };
