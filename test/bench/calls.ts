import { bareProxies, direct, mitmproxy, mockttp, ours } from "./support/contenders.ts";
import { figuresOf, interleaved, ms, printTable, share } from "./support/measure.ts";
import { client } from "./support/upstream.ts";

const STRETCHES = { first: "Calls 1 to 2,000", last: "Calls 6,001 to 8,000" };

const command = client("calls", 8000);
const results = await interleaved([direct, ...ours, ...bareProxies, mitmproxy, mockttp], async ({ record, replay }) => {
  const recorded = figuresOf(await record(command));
  const { first, last } = replay ? figuresOf(await replay(command)) : {};
  return { ...recorded, "first replayed": first, "last replayed": last };
});

for (const [stretch, title] of Object.entries(STRETCHES)) {
  const bare = results[direct.name][stretch];
  const added = ({ name }) => results[name][stretch] - bare;
  const replayed = ({ name }) => results[name][`${stretch} replayed`];
  printTable(
    `${title} on one HTTPS connection, ${ms(bare)} each with no proxy`,
    ["", "Added while recording", "Of mitmproxy's", "Of Mockttp's", "Whole call on replay", "Of mitmproxy's"],
    [...ours, ...bareProxies, mitmproxy, mockttp].map((contender) => {
      const ratio = (figure, peer) =>
        ![mitmproxy, mockttp].includes(contender) ? share(figure(contender), figure(peer)) : "";
      return [
        contender.name,
        ms(added(contender)),
        ratio(added, mitmproxy),
        ratio(added, mockttp),
        replayed(contender) ? ms(replayed(contender)) : "",
        ratio(replayed, mitmproxy),
      ];
    }),
  );
}
