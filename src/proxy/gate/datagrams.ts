import { PLACEHOLDER_ADDRESS } from "../../model/address.ts";
import type { ConnectionContext } from "../connection-context.ts";
import { answer, bytesIn, onThisMachine, type Question } from "./question.ts";

const DNS_PORT = 53;

/** Whether UDP may go where the program sends it. If not, the gate takes it, and the program can't tell. */
export function judgeDatagram(question: Question, { session }: ConnectionContext): void {
  const { endpoint, process, query } = question;
  const local = onThisMachine(question);
  const owner = local && session.localSockets?.udp(local.port);
  const isLookup = endpoint.port === DNS_PORT;
  // A port on which nothing listens is no way out, and the program may be waiting for its own server there.
  const staysInRun = owner === "own" || (local !== undefined && !owner && !isLookup);
  const sender = query.has("sent") ? process : undefined;
  const passes =
    staysInRun || session.untouched(endpoint) || (!isLookup && session.responder.datagram(endpoint, sender));
  answer(question, passes ? "pass" : "taken");
}

/** A DNS query. One for a name's addresses is a lookup like a shim's. Any other is UDP like the rest. */
export async function judgeLookup(question: Question, context: ConnectionContext): Promise<void> {
  const { session, upstream, network } = context;
  const { readQuery, resolverSettings } = await network.dns();
  const { servers, searchDomains } = resolverSettings();
  const query = readQuery(bytesIn(question, "query"));
  // Our own resolver can speak only for the system's name servers. Offline, the file speaks for them all.
  const isOurs = servers.includes(question.address.host) || !session.responder.datagram(question.endpoint, undefined);
  if (!query?.version || !isOurs) {
    if (session.responder.datagram(question.endpoint, question.process)) return answer(question, "pass");
    return answer(question, "taken", query?.answer("server-failure"));
  }
  const { name, version } = query;
  const addresses = await session.responder.lookup(name, () => upstream.lookup(name));
  // A made-up address for `api.example.com.corp.local` would keep the resolver from trying the name itself.
  const isSearched = searchDomains.some((domain) => name.endsWith(`.${domain}`));
  if (addresses.length === 0 || (isSearched && addresses.includes(PLACEHOLDER_ADDRESS))) {
    return answer(question, "taken", query.answer("no-such-name"));
  }
  const told = session.addressNames.toTell(name, addresses);
  answer(question, "taken", query.answer(told.filter((address) => address.includes(":") === (version === 6))));
}
