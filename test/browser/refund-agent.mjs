// A support agent on the real SDK. Its argument is the origin of the stand-in model and shop.
import OpenAI from "openai";

const origin = process.argv[2];
const openai = new OpenAI({ baseURL: `${origin}/v1`, apiKey: "stand-in" });
const TOOLS = {
  find_customer: ({ email }) => fetch(`${origin}/customers?email=${email}`),
  get_order: ({ order }) => fetch(`${origin}/orders/${order}`),
  track_parcel: ({ order }) => fetch(`${origin}/parcels/${order}`),
  read_policy: ({ topic }) => fetch(`${origin}/policies/${topic}`),
  issue_refund: (refund) => fetch(`${origin}/refunds`, { method: "POST", body: JSON.stringify(refund) }),
  send_email: (email) => fetch(`${origin}/emails`, { method: "POST", body: JSON.stringify(email) }),
};
const tools = Object.keys(TOOLS).map((name) => ({
  type: "function",
  function: { name, description: name.replace("_", " "), parameters: { type: "object" } },
}));
const messages = [
  { role: "system", content: "You answer support tickets for a kitchenware shop. Check the policy before you refund." },
  {
    role: "user",
    content: "Ticket 1841 from ada@example.com: my kettle arrived with a cracked lid. Money back, please.",
  },
];

for (;;) {
  const stream = openai.chat.completions.stream({ model: "gpt-4o", messages, tools });
  const { content, tool_calls: calls = [] } = await stream.finalMessage();
  if (calls.length === 0) {
    console.log(content);
    break;
  }
  messages.push({ role: "assistant", content, tool_calls: calls });
  for (const { id, function: wanted } of calls) {
    const response = await TOOLS[wanted.name](JSON.parse(wanted.arguments));
    messages.push({ role: "tool", tool_call_id: id, content: await response.text() });
  }
}
