// A coding agent with three tools, at work in the current folder. It knows nothing about being recorded.
import { spawnSync } from "node:child_process";
import { readFileSync, writeFileSync } from "node:fs";

const INSTRUCTIONS = "You fix bugs. Change as little as you can.";

const tools = {
  run_tests: {
    parameters: [],
    run() {
      const { stdout, stderr } = spawnSync(process.execPath, ["check.mjs"], { encoding: "utf8" });
      return stdout + stderr;
    },
  },
  read_file: { parameters: ["path"], run: ({ path }) => readFileSync(path, "utf8") },
  replace_text: {
    parameters: ["path", "from", "to"],
    run({ path, from, to }) {
      const text = readFileSync(path, "utf8");
      if (!text.includes(from)) return "That text isn't in the file.";
      writeFileSync(path, text.split(from).join(to));
      return "Done.";
    },
  },
};

const offered = Object.entries(tools).map(([name, { parameters }]) => {
  const properties = Object.fromEntries(parameters.map((parameter) => [parameter, { type: "string" }]));
  return { type: "function", function: { name, parameters: { type: "object", properties, required: parameters } } };
});

async function askModel(messages) {
  const response = await fetch(`${process.env.MODEL_URL}/v1/chat/completions`, {
    method: "POST",
    headers: { "Content-Type": "application/json" },
    body: JSON.stringify({ model: "stand-in", messages, tools: offered }),
  });
  if (response.ok) return (await response.json()).choices[0].message;
  console.error(`The model API answered ${response.status}.`);
  process.exit(1);
}

const messages = [
  { role: "system", content: INSTRUCTIONS },
  { role: "user", content: process.argv[2] },
];

let reply = await askModel(messages);
while (reply.tool_calls) {
  messages.push(reply);
  for (const { id, function: call } of reply.tool_calls) {
    console.log(`tool: ${call.name}`);
    messages.push({ role: "tool", tool_call_id: id, content: tools[call.name].run(JSON.parse(call.arguments)) });
  }
  reply = await askModel(messages);
}
console.log(`agent: ${reply.content}`);
