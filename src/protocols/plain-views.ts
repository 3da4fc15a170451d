import { Blanker } from "../match/blanker.ts";
import { describeCallOutcome } from "../match/difference/answer-changes.ts";
import { readContent } from "../match/read-content.ts";
import type { Side } from "../model/events.ts";
import type { Content } from "../model/request-view.ts";
import { bodyPieces, type Call, readWhole } from "../model/run.ts";
import type { CallViews, Description, ViewSettings } from "./protocol.ts";

/** For a protocol whose calls mean just what their description shows: a name, a result and each side's text. */
export function plainViews<Recorded extends Call>(
  description: Description<Recorded>,
  { codecs, ignore = [] }: ViewSettings,
): CallViews<Recorded> {
  const blanker = new Blanker(ignore);
  function contentOf(call: Recorded, side: Side): Content {
    const bytes = readWhole(bodyPieces(call, side));
    return readContent(description.decoder(call, side, codecs)?.(bytes) ?? bytes, "", blanker);
  }
  return {
    request(call) {
      const { method, url } = description.name(call);
      return { method, location: blanker.text(url), query: [], conditions: [], content: contentOf(call, "request") };
    },
    answer(call) {
      const outcome = describeCallOutcome(call, description.result(call)?.status);
      return { outcome, headers: [], content: contentOf(call, "response"), sent: [], received: [] };
    },
  };
}
