import { OptionError } from "../model/errors.ts";
import { cantIsolate } from "../runtime/isolation/handover.ts";
import { whyNotIsolated } from "../runtime/isolation/way-out.ts";
import type { TerminalHandover } from "./terminal-handover.ts";

/** Whether programs were cut off from the network. If not, a client that escapes capture could reach it. */
export type Isolation =
  | { readonly isolated: true; readonly notIsolatedBecause?: undefined }
  | { readonly isolated: false; readonly notIsolatedBecause: string };

export interface IsolationWish {
  readonly isolate?: boolean | undefined;
  /** Whether `allow` names any host. */
  readonly allowsHosts: boolean;
}

/** `obstacle` says why isolation isn't to be had. It is asked only if the options leave room for isolation. */
export function chooseIsolation(
  { isolate, allowsHosts }: IsolationWish,
  obstacle: () => string | undefined,
): Isolation {
  if (isolate === false) return { isolated: false, notIsolatedBecause: "--no-isolate was given" };
  if (allowsHosts) {
    if (!isolate) return { isolated: false, notIsolatedBecause: "--allow needs a way out" };
    const problem = "leaves no way out";
    throw new OptionError(
      "isolate",
      problem,
      ({ name }) => `${name("isolate")} ${problem}, so it can't be used with ${name("allow")}`,
    );
  }
  const reason = obstacle();
  if (reason === undefined) return { isolated: true };
  if (isolate) throw cantIsolate(reason);
  return { isolated: false, notIsolatedBecause: reason };
}

/** @internal For a job that is about to start programs in this process. */
export function currentIsolation(wish: IsolationWish, terminal: TerminalHandover | undefined): Isolation {
  return terminal?.isolation ?? chooseIsolation(wish, whyNotIsolated);
}
