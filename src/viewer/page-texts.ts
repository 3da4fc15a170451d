import type { Transcript } from "../model/transcript.ts";
import { BodyPacker } from "./body-packer.ts";
import type { LongText, PageRun } from "./page-data.ts";

const LONG_TEXT = 20_000;
const MOST_TOOL_CHARACTERS = 50_000_000;
const LEFT_OUT = "Left out of this page. The request has it.";

/** A transcript's prompts for a page. Many may quote one document, so a long one is kept as pieces of an earlier one. */
export function pageTexts(transcript: Transcript): Pick<PageRun, "messages" | "systems" | "toolsets" | "longTexts"> {
  const packer = new BodyPacker();
  const longTexts: LongText[] = [];
  function inPage(text: string, place: LongText["place"]): string {
    if (text.length < LONG_TEXT) return text;
    longTexts.push({ place, body: packer.request(text, text.length, longTexts.length + 1, [place[0]]) });
    return "";
  }
  let toolCharacters = 0;
  return {
    toolsets: transcript.toolsets.map((tools) => {
      toolCharacters += JSON.stringify(tools).length;
      return toolCharacters <= MOST_TOOL_CHARACTERS
        ? tools
        : tools.map(({ name }) => ({ name, description: LEFT_OUT }));
    }),
    systems: transcript.systems.map((text, at) => inPage(text, ["systems", at])),
    messages: transcript.messages.map(({ role, blocks }, at) => ({
      role,
      blocks: blocks.map((block, place) =>
        "text" in block ? { ...block, text: inPage(block.text, ["messages", at, place]) } : block,
      ),
    })),
    longTexts,
  };
}
