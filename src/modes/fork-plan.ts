import type { Endpoint } from "../model/address.ts";
import type { CallHead } from "../model/call-head.ts";
import type { OpeningEvent } from "../model/events.ts";
import type { GivenAnswer } from "../model/exchange.ts";
import type { HostPattern } from "../model/host-pattern.ts";
import { answerStart, type Call, targetOf } from "../model/run.ts";
import type { SecretVariable } from "../model/secret-variable.ts";
import { protocolOf } from "../protocols/protocols.ts";

export interface ForkPlan {
  /** The first call that isn't replayed, or the first miss. */
  readonly at: number | "divergence";
  /** The recorded request at that point, if there is one. */
  readonly recordedThere: OpeningEvent | undefined;
  /** The made-up answer for the call at that point. */
  readonly answer?: GivenAnswer;
  /** The hosts that go live from there. The others are still answered from the recording. */
  readonly liveHosts: HostPattern | "all" | "none";
  /** The recording's secret variables that aren't set now. A call that needs one doesn't go live. */
  readonly missingSecrets: readonly SecretVariable[];
  /** Whether the new run names its parent, and says where each of its answers came from. */
  readonly keepsOrigins: boolean;
}

export function mayGoLive({ liveHosts }: ForkPlan, endpoint: Endpoint | undefined): boolean {
  if (typeof liveHosts === "string") return liveHosts === "all";
  return endpoint !== undefined && liveHosts(endpoint);
}

export function isBeforeFork({ at }: ForkPlan, call: Call): boolean {
  // Wherever it is in the file, a request's or job's start-up comes first. Live, it would take a real job off the queue.
  return at === "divergence" || call.seq < at || call.request.role === "start-up" || call.request.role === "lead-in";
}

/** Whether a recorded call's answer can be given in this fork. */
export function isReplayable(plan: ForkPlan, call: Call): boolean {
  return isBeforeFork(plan, call) || call.request.role === "borrowed" || !mayGoLive(plan, targetOf(call.request));
}

/** Whether a request, changed or not, is the call at the fork point and not another made at the same time. */
export function isForkCall({ recordedThere }: ForkPlan, request: CallHead): boolean {
  return !recordedThere || protocolOf(recordedThere).isSameStep(recordedThere, request);
}

/** Whether the call at the fork point began before this earlier one was answered, so that the two may change places. */
export function overlapsForkCall({ recordedThere }: ForkPlan, call: Call): boolean {
  return recordedThere !== undefined && recordedThere.time < (answerStart(call) ?? call.request).time;
}
