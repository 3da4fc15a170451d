import { direct, mitmproxy, mockttp, ours } from "./support/contenders.ts";
import { figuresOf, interleaved, ms, printTable, share } from "./support/measure.ts";
import { client } from "./support/upstream.ts";

for (const library of ["http.client", "httpx"]) {
  const command = client("calls", 2000, library);
  const results = await interleaved([direct, ...ours, mitmproxy, mockttp], async ({ record, replay }) => ({
    recorded: figuresOf(await record(command)).call,
    replayed: replay && figuresOf(await replay(command)).call,
  }));
  const bare = results[direct.name].recorded;
  const added = ({ name }) => results[name].recorded - bare;
  printTable(
    `Keep-alive HTTPS calls from ${library}, ${ms(bare)} each with no proxy`,
    ["", "Added while recording", "Of mitmproxy's", "Of Mockttp's", "Whole call on replay", "Of mitmproxy's"],
    [...ours, mitmproxy, mockttp].map((contender) => {
      const { replayed } = results[contender.name];
      const ratio = (part, whole) => (ours.includes(contender) ? share(part, whole) : "");
      return [
        contender.name,
        ms(added(contender)),
        ratio(added(contender), added(mitmproxy)),
        ratio(added(contender), added(mockttp)),
        replayed ? ms(replayed) : "",
        ratio(replayed, results.mitmproxy.replayed),
      ];
    }),
  );
}
