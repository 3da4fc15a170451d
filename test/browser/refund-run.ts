import { join } from "node:path";
import { type Incoming, startUpstream } from "../support/upstream.ts";
import { succeeded, type Workspace } from "../support/workspace.ts";

type Move = [text: string, tool?: string, input?: object];

const REFUND = { order: "A-7731", amount: 64.5, reason: "damaged" };
const RETRY: Move = ["The refund timed out, so I'll try it again.", "issue_refund", REFUND];
const MOVES: Move[] = [
  ["I'll look up the customer first.", "find_customer", { email: "ada@example.com" }],
  ["", "get_order", { order: "A-7731" }],
  ["", "track_parcel", { order: "A-7731" }],
  ["It arrived three days ago. Let me check the policy.", "read_policy", { topic: "damage" }],
  ["Damage reported within 30 days qualifies for a full refund.", "issue_refund", REFUND],
  RETRY,
  ["", "send_email", { to: "ada@example.com", subject: "Your refund is on its way" }],
  ["I refunded $64.50 for order A-7731 and told the customer."],
];

const SHOP = {
  customers: '{"id":9007199254740993,"name":"Ada Moreno","orders":["A-7731"]}',
  orders: '{"order":"A-7731","item":"Gooseneck kettle","total":64.5,"status":"delivered"}',
  parcels: '{"delivered_days_ago":3,"signed_by":"A. Moreno"}',
  policies:
    "Goods reported as damaged within 30 days of delivery are refunded in full, and need not be sent back. " +
    "Refunds go to the original card. If the bank does not answer, check the ledger before trying again.",
  refunds: '{"refund":"re_2209","amount":64.5,"status":"paid"}',
  emails: '{"queued":true}',
};

/**
 * Records good.instance, the same once more as again.instance, and bad.instance in which the refund times out and is
 * sent again. `pace` 1 is lifelike.
 */
export async function recordRefunds(workspace: Workspace, pace = 0) {
  let [moves, timeouts, seen]: [Move[], number, number] = [[], 0, 0];
  let replies = 100;

  async function model(request: Incoming) {
    const [text, name, input] = moves.shift();
    // As from a real service, no two replies have the same ids.
    const id = ++replies;
    const head = { id: `chatcmpl-${id}`, created: 1_790_000_000 + id, model: "gpt-4o" };
    const send = (fields: object) => request.sendChunk(`data: ${JSON.stringify({ ...head, ...fields })}\n\n`);
    const call = {
      index: 0,
      id: `call_${id}`,
      type: "function",
      function: { name, arguments: JSON.stringify(input) },
    };
    const words = (text.match(/\S+ ?/g) ?? []).map((content) => ({ content }));
    await Bun.sleep(pace * (350 + (request.body.length % 300)));
    await request.startStream();
    for (const delta of [{ role: "assistant" }, ...words, ...(name ? [{ tool_calls: [call] }] : [])]) {
      await send({ choices: [{ index: 0, delta }] });
      await Bun.sleep(2 + pace * 60);
    }
    const tokens = Math.round(request.body.length / 3);
    const usage = {
      prompt_tokens: tokens,
      completion_tokens: 24 + words.length,
      prompt_tokens_details: { cached_tokens: seen },
    };
    seen = tokens;
    await send({ choices: [{ index: 0, delta: {}, finish_reason: name ? "tool_calls" : "stop" }], usage });
    await request.sendChunk("data: [DONE]\n\n");
    await request.sendChunk("");
  }

  async function answer(request: Incoming) {
    await request.readBody();
    const service = request.path.split(/[/?]/)[1];
    if (service === "v1") return model(request);
    const isLate = service === "refunds" && timeouts-- > 0;
    const [status, body] = isLate
      ? ["504 Gateway Timeout", '{"error":"no answer from the bank"}']
      : ["200 OK", SHOP[service]];
    await Bun.sleep(pace * (isLate ? 2000 : 180));
    await request.send(
      `HTTP/1.1 ${status}\r\nContent-Type: application/json\r\nContent-Length: ${body.length}\r\n\r\n${body}`,
    );
  }

  const upstream = await startUpstream({ routes: { "*": answer } });
  const source = await Bun.file(join(import.meta.dirname, "refund-agent.mjs")).text();
  workspace.write("agent.mjs", source.replace('"openai"', JSON.stringify(import.meta.resolve("openai"))));
  for (const name of ["good", "again", "bad"]) {
    [moves, timeouts, seen] = [MOVES.filter((move) => name === "bad" || move !== RETRY), Number(name === "bad"), 0];
    const command = ["node", "agent.mjs", upstream.origin];
    succeeded(await workspace.record(command, { file: `${name}.instance` }));
  }
  await upstream.stop();
}
