import { expect, test } from "bun:test";
import { script, startServer } from "../support/http2/start-server.ts";
import { describeRuntimes } from "../support/runtimes.ts";
import { said, Workspace } from "../support/workspace.ts";

const answer = (message: string) => expect.stringMatching(new RegExp(`^${message} [0-9a-f-]{36}$`));
const trailer = answer("trailer");

describeRuntimes("grpc-js", (runtime) => {
  for (const secure of [true, false]) {
    test(`calls of every kind replay ${secure ? "over TLS" : "in cleartext"}, and changed ones diverge`, async () => {
      const workspace = new Workspace(runtime);
      const server = await startServer("grpc-server.mjs", secure);
      const client = (...args: string[]) => script("grpc-client.mjs", server.origin, ...args);
      const [seen] = said((await workspace.roundTrip(client(), [server])).recorded);
      expect(seen).toMatchObject({
        unary: { code: 0, messages: [answer("hello")], trailer },
        fail: { code: 5, messages: [], details: answer("no such thing"), trailer },
        download: { code: 15, messages: ["1", "2", "3"].map(answer), details: answer("ran dry"), trailer },
        upload: { code: 0, messages: [answer("a\\+b\\+c")], trailer },
        chat: { code: 0, messages: ["one", "two", "three"].map(answer), trailer },
        cancelled: { code: 1, messages: [answer("wait")] },
        dismissed: { code: 0, messages: [answer("hi")], trailer },
      });

      const refused = { code: 9, details: expect.stringMatching(/^codeinstances: .*\/test\.Echo\//s) };
      const [changed] = said(await workspace.replay(client("howdy", "TWO")));
      expect(changed.unary).toMatchObject({ ...refused, messages: [] });
      expect(changed.chat).toMatchObject({ ...refused, messages: [expect.stringMatching(/^one /)] });
      expect(await workspace.report(client("hello", "TWO"))).toMatchObject({ kinds: ["changed-stream", "stdout"] });
    });
  }
});
