// An agent that uses OpenAI's SDK in each way in which a turn isn't one request and its response.
import OpenAI from "openai";
import { OpenAIRealtimeWS } from "openai/realtime/ws";
import { ResponsesWS } from "openai/resources/responses/ws";

const client = new OpenAI({ baseURL: process.argv[2], apiKey: "made-up", maxRetries: 0 });
const resultFor = ({ output: [{ call_id }] }) => ({ type: "function_call_output", call_id, output: "shipped" });
const say = ({ output: [{ content }] }) => console.log(JSON.stringify(content[0].text));

const responses = new ResponsesWS(client);
async function respond(request) {
  responses.send({ type: "response.create", model: "gpt-5", ...request });
  return (await responses.emitted("response.completed")).response;
}
await new Promise((resolve) => responses.socket.on("open", resolve));
const first = await respond({ input: "Where is it?" });
say(await respond({ previous_response_id: first.id, input: [resultFor(first)] }));
responses.close();

const realtime = new OpenAIRealtimeWS({ model: "gpt-realtime" }, client);
async function tell(item) {
  realtime.send({ type: "conversation.item.create", item });
  realtime.send({ type: "response.create" });
  return (await realtime.emitted("response.done")).response;
}
await realtime.emitted("session.created");
const asked = await tell({ type: "message", role: "user", content: [{ type: "input_text", text: "And mine?" }] });
say(await tell(resultFor(asked)));
realtime.close();

const { id } = await client.responses.create({ model: "gpt-5", input: "Take your time.", background: true });
say(await client.responses.retrieve(id));
