import type { ByteCallHead } from "../../../model/call-head.ts";
import type { Exchange } from "../../../model/exchange.ts";
import type { ByteCall } from "../../../model/run.ts";
import { counted, shortened } from "../../../model/wording.ts";
import { byteText } from "../../../redact/rule.ts";
import type { Answering } from "../../answering.ts";
import { lazyFinder } from "../../lazy-finder.ts";
import { ProgramInput } from "../../program-input.ts";
import { commandName, firstKey } from "../command-table.ts";
import { factsOf, serverUrl } from "../head.ts";
import { commandsIn, writesOf } from "../recorded.ts";
import { spellWord } from "../spelling.ts";
import { givenReply, harmlessReply, refusal, replyParts } from "./own-replies.ts";

const MOST_NAMED_WRITES = 8;
const LONGEST_KEY = 60;

export const answering: Answering<ByteCallHead, ByteCall> = {
  finder: (calls, settings) =>
    lazyFinder(calls, settings, async () => (await import("./finder.ts")).RedisFinder.create(calls, settings)),
  refusal: (_, why) => refusal(why),
  interruption: (_, why) => [{ kind: "failure", reason: "closed", message: why }],
  givenAnswer: (request, answer) => givenReply(factsOf(request), answer),
  answerHarmlessly,
  alpnOf: () => undefined,
  label: (request) => `${factsOf(request).command} to ${serverUrl(request)}`,
  credentialPlaces: () => [],
  whatServerLacks,
};

async function answerHarmlessly({ request, arrived, program }: Exchange<ByteCallHead>): Promise<void> {
  const input = new ProgramInput(program, arrived);
  const first = await input.next();
  for (let part = first; part?.kind === "data"; ) part = await input.next();
  const commands = first?.kind === "data" ? commandsIn(byteText(first.bytes)) : [];
  await program.write(replyParts(harmlessReply(factsOf(request), commands)));
}

function whatServerLacks(replayed: readonly ByteCall[]): string | undefined {
  const named: string[] = [];
  let count = 0;
  for (const call of replayed) {
    const { database } = factsOf(call.request);
    for (const words of writesOf(call)) {
      if (++count > MOST_NAMED_WRITES) continue;
      const key = firstKey(words);
      const command =
        key === undefined ? commandName(words) : `${commandName(words)} ${shortened(spellWord(key), LONGEST_KEY)}`;
      named.push(`${command} (call ${call.seq}${database === "0" ? "" : `, database ${database}`})`);
    }
  }
  const [first] = replayed;
  if (!first || count === 0) return undefined;
  const more = count > named.length ? `, and ${count - named.length} more` : "";
  return `${serverUrl(first.request)} never got ${counted(count, "replayed write")}: ${named.join(", ")}${more}`;
}
