import type { CallHead } from "../model/call-head.ts";
import { type Call, endpointOf } from "../model/run.ts";
import { answeringOf, protocolOf } from "../protocols/protocols.ts";

/**
 * A replayed write never reached its server, so a fork that goes live there meets other data than the program expects.
 * `live` has one call for each such server. Gives a sentence for each one that lacks something.
 */
export function whatServersLack(live: Iterable<CallHead>, replayed: ReadonlySet<Call>): string[] {
  return [...live].flatMap((head) => {
    const { whatServerLacks } = answeringOf(head);
    const isToSameServer = ({ request }: Call): boolean =>
      protocolOf(request) === protocolOf(head) && endpointOf(request) === endpointOf(head);
    return whatServerLacks?.([...replayed].filter(isToSameServer)) ?? [];
  });
}
