import { wrongText } from "../model/errors.ts";
import { listedHosts, parseHostPattern } from "../model/host-pattern.ts";
import { type Call, isHttp, targetOf } from "../model/run.ts";
import { isUnder, tidyUrl } from "./url-prefix.ts";

/** Whether a replay may go without a recorded call. */
export type Skippable = (call: Call) => boolean;

/** Each text is a host, or a URL that also stands for those below it. */
export function parseSkippable(texts: readonly string[]): Skippable {
  const [urls, hosts]: [string[], string[]] = [[], []];
  for (const text of texts) {
    const url = tidyUrl(text);
    if (url) urls.push(url);
    else if (parseHostPattern(text)) hosts.push(text);
    else throw wrongText("maySkip", "a URL, HOST or HOST:PORT", text);
  }
  const isListed = listedHosts("maySkip", hosts);
  return (call) => {
    const target = targetOf(call.request);
    return (target && isListed(target)) || (isHttp(call) && urls.some((url) => isUnder(url, call.request.url)));
  };
}
