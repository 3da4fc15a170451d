import type { Channel, Part, Responder } from "../model/exchange.ts";
import { failureOf } from "../model/failure.ts";
import { targetOf } from "../model/run.ts";
import { channelPair } from "./channel-pair.ts";
import type { Recorder } from "./recorder.ts";
import type { Replayer } from "./replayer.ts";

/** Records a new run whose only server is a replayer. */
export function recordedReplay(recorder: Recorder, replayer: Replayer): Responder {
  return {
    connect: (attempt) => recorder.connect({ ...attempt, dial: () => replayer.connect(attempt) }),
    lookup: (host) => recorder.lookup(host, async () => [...(await replayer.lookup(host))]),
    bypass: (endpoint, reason) =>
      (replayer.bypass(endpoint, reason) || reason === "unused") && recorder.bypass(endpoint, reason),
    respond(exchange): Promise<void> {
      if (replayer.ignores(targetOf(exchange.request))) return replayer.respond(exchange);
      function forward(arrived: readonly Part[]): Channel {
        const { client, server } = channelPair(arrived);
        replayer
          .respond({ ...exchange, arrived, program: server })
          .catch((error: unknown) => server.write([{ kind: "failure", ...failureOf(error) }]));
        return client;
      }
      return recorder.respond({ ...exchange, forward });
    },
  };
}
