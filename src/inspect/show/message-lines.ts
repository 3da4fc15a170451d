import type { Block, ChatMessage } from "../../model/conversation.ts";
import type { Line } from "../../model/printable.ts";
import { detached } from "../../model/strings.ts";

/** How much of a long text is shown. */
export interface Room {
  readonly lines: number;
  readonly characters: number;
}

export const ALL: Room = { lines: Number.POSITIVE_INFINITY, characters: Number.POSITIVE_INFINITY };
const LABEL_WIDTH = 11;

export function messageLines({ role, blocks }: ChatMessage, room: Room): Line[] {
  return blocks.flatMap((block) => labelled(...labelAndText(role, block), room));
}

/** Every line of the text is indented, so that none can pass for a line of ours. */
export function labelled(label: string, text: string, room: Room): Line[] {
  const whole = text.trimEnd();
  const shown = (whole.length > room.characters ? detached(whole.slice(0, room.characters)) : whole)
    .replace(/\p{Surrogate}$/u, "")
    .split("\n")
    .slice(0, room.lines);
  const hidden = whole.length - shown.join("\n").length;
  const margin = (index: number): { text: string; style: "faint" } => ({
    text: `    ${(index === 0 ? label : "").padEnd(LABEL_WIDTH)} `,
    style: "faint",
  });
  const lines: Line[] = shown.map((line, index) =>
    index > 0 && line.trim() === "" ? "" : [margin(index), line.replace(/\r$/, "").replaceAll("\t", "    ")],
  );
  return hidden > 0
    ? [...lines, [margin(1), { text: `… ${hidden.toLocaleString("en")} more characters`, style: "faint" }]]
    : lines;
}

export function labelAndText(role: ChatMessage["role"], block: Block): [label: string, text: string] {
  switch (block.kind) {
    case "text":
      return [role, block.text];
    case "reasoning":
      return ["reasoning", block.text || "(not disclosed)"];
    case "tool-call":
      return ["tool call", `${block.name}(${block.arguments})`];
    case "tool-result":
      return [block.isError ? "tool error" : "tool result", block.text];
    case "other":
      return [role, `[${block.type}] ${block.text}`];
  }
}
