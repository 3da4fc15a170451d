import { RUNNERS, TestProject } from "../support/javascript-runners.ts";
import { interleaved, ms, printTable } from "./support/measure.ts";
import { PORT } from "./support/upstream.ts";

const TESTS = 300;
const WAYS = [{ name: "bare" }, { name: "record" }, { name: "replay" }];
// A marked test can't use an earlier one's connection, so the bare one doesn't either.
const CALL = `await new Promise((resolve, reject) => {
  const options = { method: "POST", agent: false };
  https.request(url, options, (response) => response.resume().on("end", resolve)).on("error", reject).end((crypto.randomUUID() + Date.now()).padEnd(1000));
});`;

const rows = [];
for (const runner of RUNNERS) {
  for (const [title, body] of Object.entries({ "No call": "", "One HTTPS call": CALL })) {
    const project = new TestProject(runner, { URL: `https://localhost:${PORT}/text/2000` });
    const { bare, record, replay } = await interleaved(WAYS, async ({ name }) => {
      async function time(tests: number) {
        const from = name !== "bare" ? `codeinstances/${runner.kind}` : runner.kind.replace("-", ":");
        project.write(
          `of-${tests}.test.mjs`,
          `import { test } from "${from}";
          import https from "node:https";
          const url = process.env.URL;
          for (let number = 0; number < ${tests}; number++) test("test " + number, async () => { ${body} });`,
        );
        const started = performance.now();
        await project.pass(name, [`./of-${tests}.test.mjs`]);
        return performance.now() - started;
      }
      const [one, all] = [await time(1), await time(TESTS + 1)];
      return { one, each: (all - one) / TESTS };
    });
    const added = [replay.each - bare.each, record.each - bare.each, replay.one - bare.one];
    rows.push([runner.name, title, ms(bare.each), ...added.map(ms)]);
  }
}
const heading = ["", "Each test makes", "Takes without us", "Added on replay", "Added while recording"];
printTable(`${TESTS} marked tests in one file`, [...heading, "Added once to a file's replay"], rows);
