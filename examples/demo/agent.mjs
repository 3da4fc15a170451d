// A support agent with one tool. It knows nothing about being recorded.

const findOrder = {
  name: "find_order",
  description: "Looks up an order.",
  parameters: { type: "object", properties: { order: { type: "string" } }, required: ["order"] },
  run: ({ order }) => `${order} left the warehouse on Tuesday`,
};

async function askModel(messages) {
  const response = await fetch(`${process.env.MODEL_URL}/v1/chat/completions`, {
    method: "POST",
    headers: { "Content-Type": "application/json", Authorization: "Bearer demo-key" },
    body: JSON.stringify({ model: "stand-in", messages, tools: [{ type: "function", function: findOrder }] }),
  });
  const body = await response.json();
  if (!response.ok) {
    console.error(`The model API answered ${response.status}: ${body.error.message}`);
    process.exit(1);
  }
  return body.choices[0].message;
}

const messages = [
  { role: "system", content: "You help the customers of a bookshop." },
  { role: "user", content: process.argv[2] },
];

let reply = await askModel(messages);
while (reply.tool_calls) {
  messages.push(reply);
  for (const { id, function: call } of reply.tool_calls) {
    console.log(`tool: ${call.name} ${call.arguments}`);
    messages.push({ role: "tool", tool_call_id: id, content: findOrder.run(JSON.parse(call.arguments)) });
  }
  reply = await askModel(messages);
}
console.log(`agent: ${reply.content}`);
