import type { Usage } from "../../model/conversation.ts";
import { formatDollars } from "../../model/dollars.js";
import { formatDuration } from "../../model/duration.js";
import type { Origin } from "../../model/events.ts";
import { formatSize } from "../../model/layout.ts";
import type { Line } from "../../model/printable.ts";
import { type Call, durationOf } from "../../model/run.ts";
import { isServed } from "../../model/scope.ts";
import type { Turn } from "../../model/transcript.ts";
import { counted, shortened } from "../../model/wording.ts";
import { descriptionOf, nameOf, sizeSent } from "../../protocols/protocols.ts";

export function callHeading(call: Call, origin: Origin | undefined, isProbe = false): Line {
  const { request, failure, finished } = call;
  const [{ seq, method, url }, result] = [nameOf(call), descriptionOf(call).result(call)];
  const sizes = (["request", "response"] as const).map((side) => formatSize(sizeSent(call, side)));
  const messages = call.events.filter((event) => event.kind === "message").length;
  const who = isServed(call) ? "the client left" : "the program gave up";
  const trouble = failure?.side === "request" ? who : failure && `${failure.reason}: ${failure.message}`;
  const bodies = isServed(call) ? `${sizes[0]} in, ${sizes[1]} out` : `${sizes[0]} out, ${sizes[1]} back`;
  const facts = [
    request.role ?? `at ${formatDuration(request.time)}`,
    `took ${formatDuration(durationOf(call))}`,
    messages > 0 ? counted(messages, "WebSocket message") : bodies,
    ...(origin ? [origin.from ? `from call ${origin.from}` : origin.source] : []),
  ];
  const outcome = [result?.status, finished ? trouble : "unfinished"].filter(Boolean).join(", ");
  return [
    { text: `#${seq}`.padEnd(3), style: "strong" },
    ` ${method} ${shortened(url, 200)}  `,
    !isProbe && (failure || (result?.isError ?? true)) ? { text: outcome, style: "removed" } : outcome,
    { text: `  (${facts.join("; ")})`, style: "faint" },
  ];
}

/** Nothing for a call's only turn. */
export function turnHeading(turns: readonly Pick<Turn, "period">[], part: number): Line[] {
  const period = turns[part]?.period;
  if (turns.length < 2 || !period) return [];
  const times = `at ${formatDuration(period.start)}; took ${formatDuration(period.end - period.start)}`;
  return [
    [
      { text: `    turn ${part + 1} of ${turns.length}`, style: "strong" },
      { text: `  (${times})`, style: "faint" },
    ],
  ];
}

export function turnFacts({ reply, cost }: Pick<Turn, "reply" | "cost">): string {
  const { model, provider, usage, firstToken, stop } = reply;
  return [
    model ?? provider,
    usage && describeUsage(usage),
    firstToken !== undefined && `first token after ${formatDuration(firstToken)}`,
    stop && `stop: ${stop.raw}`,
    cost !== undefined && describeCost(cost),
  ]
    .filter(Boolean)
    .join("; ");
}

export function describeUsage({ input, output, cached, reasoning }: Usage): string {
  const figure = (count: number): string => count.toLocaleString("en");
  const part = (count: number | undefined, what: string): string => (count ? ` (${figure(count)} ${what})` : "");
  return `${figure(input)} tokens in${part(cached, "cached")}, ${figure(output)} out${part(reasoning, "reasoning")}`;
}

export function describeCost(dollars: number): string {
  return `estimated ${formatDollars(dollars)}`;
}
