import { randomBytes } from "node:crypto";

/**
 * Plays the model: it calls the first tool on offer, then answers with the tool's result.
 * Like a real model it never says the same thing twice, so a repeated answer can only come from a recording.
 */
export function nextTurn({ tool, toolResult }) {
  const id = randomBytes(4).toString("hex");
  if (tool && toolResult === undefined) {
    const input = Object.fromEntries((tool.schema?.required ?? []).map((name) => [name, `${name}-${id}`]));
    return { id, toolCall: { name: tool.name, input } };
  }
  return { id, text: `${toolResult === undefined ? "Hello" : `I checked: ${toolResult}`}. Your reference is ${id}.` };
}

/** Cuts text into the pieces in which it is streamed. */
export function tokens(text) {
  return text.match(/.{1,8}/gsu);
}
