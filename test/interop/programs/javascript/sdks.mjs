// Usage: sdks.mjs ORIGIN…. Asks each origin through each SDK, whole and streamed.
import { createOpenAI } from "@ai-sdk/openai";
import Anthropic from "@anthropic-ai/sdk";
import { generateText, streamText } from "ai";
import OpenAI from "openai";

const say = (text) => console.log(JSON.stringify(text));
const apiKey = "stand-in-key";
const messages = [{ role: "user", content: "Where is my order?" }];
const question = { model: "stand-in", max_tokens: 100, messages };

for (const origin of process.argv.slice(2)) {
  const openai = new OpenAI({ apiKey, baseURL: `${origin}/v1` }).chat.completions;
  say((await openai.create(question)).choices[0].message.content);
  say(await openai.stream(question).finalContent());

  const anthropic = new Anthropic({ apiKey, baseURL: origin }).messages;
  say((await anthropic.create(question)).content[0].text);
  say(await anthropic.stream(question).finalText());

  const model = createOpenAI({ apiKey, baseURL: `${origin}/v1` }).chat("stand-in");
  const call = { model, messages, experimental_telemetry: { isEnabled: false } };
  say((await generateText(call)).text);
  say(await streamText(call).text);
}
