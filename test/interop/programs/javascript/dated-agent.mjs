// Usage: dated-agent.mjs ORIGIN. An agent with the time and a UUID in its prompt.
import { randomUUID } from "node:crypto";
import { createOpenAI } from "@ai-sdk/openai";
import { generateText, streamText } from "ai";

const model = createOpenAI({ apiKey: "stand-in-key", baseURL: `${process.argv[2]}/v1` }).chat("stand-in");

function question() {
  const prompt = `It is ${new Date().toISOString()}, ticket ${randomUUID()}. Where is my order?`;
  return { model, prompt, experimental_telemetry: { isEnabled: false } };
}

const whole = await generateText(question());
const streamed = await streamText(question()).text;
console.log(JSON.stringify([whole.text, streamed]));
