import { type BodyJson, bodyJson, bytesJson } from "../inspect/body.ts";
import { lastLines, readableOutput } from "../inspect/output-text.ts";
import { startedAt } from "../inspect/run-json.ts";
import { transcribe } from "../inspect/transcript/transcript.ts";
import { decodeBase64, decodeUtf8, encodeUtf8 } from "../model/bytes.ts";
import type { Codecs } from "../model/codecs.ts";
import { plainBlock } from "../model/conversation.ts";
import type { Origin, Side, StdioStream } from "../model/events.ts";
import { formatSize } from "../model/layout.ts";
import {
  answerStart,
  type Call,
  durationOf,
  endedWell,
  originsOf,
  type Run,
  sizeOf,
  stdioPieces,
} from "../model/run.ts";
import { isServed } from "../model/scope.ts";
import type { Step } from "../model/transcript.ts";
import { closeStatus } from "../model/websocket.ts";
import { describeExit, shortened } from "../model/wording.ts";
import { descriptionOf, isRoutine, sizeSent } from "../protocols/protocols.ts";
import { BodyPacker, LONGEST_TEXT } from "./body-packer.ts";
import type { PageBody, PageCall, PageRun, PageSide, RunLabels, SocketMessage } from "./page-data.ts";
import { pageFailure } from "./page-failure.ts";
import { pageFiles } from "./page-files.ts";
import { pageTexts } from "./page-texts.ts";

/** The call's tabs have all of it. */
const LONGEST_EXCERPT = 1000;

export async function pageRun(run: Run, labels: RunLabels, codecs: Codecs): Promise<PageRun> {
  const transcript = await transcribe(run, codecs);
  const { steps, oddities, totals } = transcript;
  const [packer, origins] = [new BodyPacker(), originsOf(run)];
  const stdio = (stream: StdioStream): PageBody => {
    const pieces = stdioPieces(run, stream);
    const size = sizeOf(pieces);
    if (size <= LONGEST_TEXT) return packer.whole(outputContent(bytesJson(pieces)), size);
    // How a run ended is in its last lines.
    const end = packer.whole(`${lastLines(run, stream, LONGEST_TEXT - 1).join("\n")}\n`, size);
    return { ...end, note: `This page holds the last ${formatSize(LONGEST_TEXT)} of ${formatSize(size)}.` };
  };
  return {
    ...labels,
    ...pageTexts(transcript),
    oddities,
    totals,
    id: run.id,
    startedAt: startedAt(run),
    ...outcomeOf(run),
    failure: pageFailure(run),
    duration: run.events.reduce((latest, { time }) => Math.max(latest, time), 0),
    output: { stdout: stdio("stdout"), stderr: stdio("stderr"), stdin: stdio("stdin") },
    files: pageFiles(run),
    calls: run.calls.map((call, at) => ({
      ...pageCall(call, steps[at] ?? { seq: call.seq, turns: [] }, packer, codecs),
      origin: call.request.role ?? describeOrigin(origins.get(call.seq)),
    })),
  };
}

/** A run of traffic alone is whole, though no program ended it. */
function outcomeOf({ exit, id }: Run): Pick<PageRun, "ending" | "succeeded"> {
  if (!exit) return { ending: id ? "complete" : "unfinished", succeeded: id !== undefined };
  return { ending: describeExit(exit), succeeded: endedWell(exit) };
}

/** One stray byte doesn't make a log binary. */
function outputContent(content: BodyJson): BodyJson {
  if (typeof content === "string") return readableOutput(content);
  if ("omitted" in content) return content;
  const text = decodeUtf8(decodeBase64(content.base64));
  const sample = text.slice(0, 10_000);
  const strays = sample.split(/[\0\ufffd]/).length - 1;
  return strays * 10 < sample.length ? readableOutput(text) : content;
}

function pageCall(call: Call, step: Step, packer: BodyPacker, codecs: Codecs): Omit<PageCall, "origin"> {
  const [{ request }, answered] = [call, answerStart(call)];
  const [turn] = step.turns;
  const description = descriptionOf(call);
  const [name, result] = [description.name(call), description.result(call)];
  const size = (side: Side): number => sizeSent(call, side);
  const pageSide = (side: Side, body: PageBody): PageSide => ({
    line: description.firstLine(call, side),
    headers: call[side]?.headers ?? [],
    trailers: call.events.flatMap((event) =>
      event.kind === "end" && event.side === side ? (event.trailers ?? []) : [],
    ),
    body,
  });
  const families = [...(turn ? [`thread ${turn.thread}`] : []), name.url.replace(/\?.*/s, "")];
  const [question, answer] = [bodyJson(call, "request", codecs), bodyJson(call, "response", codecs)];
  const sent = packer.request(question, size("request"), call.seq, families);
  const received = packer.whole(answer, size("response"));
  const excerptsOf = (): PageCall["excerpts"] =>
    isServed(call) ? servedExcerpts({ request: question, response: answer }) : description.excerpts?.(call);
  const excerpts = turn || step.tool || isRoutine(call) ? undefined : excerptsOf();
  return {
    ...step,
    turns: step.turns.map((one) => ({ ...one, reply: { ...one.reply, blocks: one.reply.blocks.map(plainBlock) } })),
    ...name,
    status: result?.status,
    isError: result?.isError && !step.isProbe,
    isRoutine: description.isRoutine?.(call) || undefined,
    // A call from before a request or job began has no place on its time line.
    at: Math.max(request.time, 0),
    wait: answered ? since(call, answered.time) : durationOf(call),
    duration: durationOf(call),
    trouble: troubleOf(call),
    excerpts: excerpts?.map(([label, text]) => [label, shortened(text, LONGEST_EXCERPT)]),
    request: pageSide("request", sent),
    response: result && pageSide("response", received),
    chunks: call.events.flatMap((event) =>
      event.kind === "data" && event.side === "response" ? [[since(call, event.time), event.bytes.size] as const] : [],
    ),
    chunksAreText: typeof answer === "string" && encodeUtf8(answer).length === received.size,
    messages: socketMessages(call, packer),
  };
}

/** What was asked of a server, and what it said, is the point of its run. */
function servedExcerpts(bodies: Record<Side, BodyJson>): PageCall["excerpts"] {
  return Object.entries(bodies).flatMap(([side, body]) =>
    body && typeof body === "string" ? [[side, body] as const] : [],
  );
}

function socketMessages(call: Call, packer: BodyPacker): SocketMessage[] {
  return call.events.flatMap((event) => {
    if (event.kind !== "message") return [];
    const { time, side, type, bytes } = event;
    const status = type === "close" && closeStatus(bytes.read());
    const content = status ? `${status.code ?? ""} ${status.reason}`.trim() : bytesJson([bytes]);
    return [{ at: since(call, time), side, type, body: packer.whole(content, bytes.size) }];
  });
}

function since({ request }: Call, time: number): number {
  return Math.round((time - request.time) * 10) / 10;
}

function troubleOf({ failure, finished, response }: Call): string | undefined {
  if (!finished) return "the recording stops in this call";
  // A WebSocket often ends by one side dropping the connection.
  if (!failure || response?.status === 101) return undefined;
  return failure.side === "request" ? "the program gave up" : `${failure.reason}: ${failure.message}`;
}

function describeOrigin(origin: Origin | undefined): string | undefined {
  return origin?.from ? `from call ${origin.from}` : origin?.source;
}
