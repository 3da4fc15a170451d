// A library such as tiktoken downloads a file once, and keeps it. So whether a run has that call depends on the machine.
import { basesOf } from "../match/url-prefix.ts";
import { formatEndpoint, splitUrl } from "../model/address.ts";
import { quoted } from "../model/printable.ts";
import type { Divergence } from "../model/report.ts";
import { type Call, endpointOf, type Run } from "../model/run.ts";
import { descriptionOf } from "../protocols/protocols.ts";

const MOST_URLS = 4;

/** The URLs that cover these calls, if every one is a download. Many files of one host are named by their folder. */
export function downloadsIn(calls: readonly Call[]): string[] | undefined {
  const found = calls.flatMap((call) => descriptionOf(call).download?.(call) ?? []);
  if (found.length < calls.length) return undefined;
  const urls = [...new Set(found)];
  if (urls.length <= MOST_URLS) return urls;
  const shared = new Map<string | undefined, string[]>();
  for (const bases of urls.map(basesOf)) {
    shared.set(bases[0], shared.get(bases[0])?.filter((base) => bases.includes(base)) ?? bases);
  }
  return [...shared.values()].flatMap((bases) => bases.at(-1) ?? []);
}

export function describeSkippedDownloads(urls: readonly string[]): string {
  const flags = urls.map((url) => `--may-skip ${quoted(url)}`).join(" ");
  return `the program may have cached what the recorded run downloaded; if so, ${flags} accepts that`;
}

/** For a replay whose first divergence may come of a cache that is fuller or emptier than when it was recorded. */
export function describeCache({ calls }: Run, first: Divergence | undefined): string | undefined {
  if (first?.kind === "never-made") return first.downloads && describeSkippedDownloads(first.downloads);
  if (first?.kind !== "unknown-request" || first.request.method !== "GET") return undefined;
  const target = splitUrl(first.request.url);
  const endpoint = target && formatEndpoint(target);
  if (!endpoint || calls.some(({ request }) => endpointOf(request) === endpoint)) return undefined;
  return `the recorded run never called ${endpoint}; if it had this download cached, --allow ${endpoint} lets it go live`;
}
