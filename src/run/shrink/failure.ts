import { CodeInstancesError, OptionError } from "../../model/errors.ts";
import { endingIn } from "../../model/events.ts";
import type { Run } from "../../model/run.ts";
import { describeEnding, shortened } from "../../model/wording.ts";
import { wasStoppedFromOutside } from "../stopped-from-outside.ts";
import { outputOf, type Trial } from "./trial.ts";

/** What it is to fail as the bad run did. */
export interface Failure {
  readonly ending: Trial["ending"];
  readonly match: readonly RegExp[];
}

export function failureToReproduce(bad: Run, name: string, match: readonly RegExp[]): Failure {
  const { exit } = bad;
  if (!exit)
    throw new CodeInstancesError("usage", `${name} doesn't say how it ended, so there is no failure to look for`);
  const ending = wasStoppedFromOutside(bad) ? "hang" : endingIn(exit);
  // Every trial of a server runs into the timeout, and would pass for the same failure.
  const wellEnded = exit.stopped
    ? "is a server that was stopped"
    : ending !== "hang" && ending.code === 0 && "ended with exit 0";
  if (wellEnded && match.length === 0)
    throw new OptionError(
      "match",
      "is needed",
      (spelling) => `${name} ${wellEnded}; say with ${spelling.name("match")} what is wrong in its output`,
    );
  return { ending, match };
}

export function describeOutcome(ending: Failure["ending"]): string {
  return ending === "hang" ? "a timeout" : describeEnding(ending);
}

/** Why a trial isn't that failure, or undefined if it is. A program that was refused an answer fails for our reasons. */
export function howItDiffers({ ending, match }: Failure, trial: Trial): string | undefined {
  if (trial.refusal) return `it left the recording: ${trial.refusal}`;
  const [was, is] = [describeOutcome(ending), describeOutcome(trial.ending)];
  if (was !== is) return `it ended with ${is}, not ${was}`;
  const missing = match.find((pattern) => !trial.output.some((text) => pattern.test(text)));
  return missing && `its output doesn't match /${missing.source}/`;
}

/** Most exceptions end a program with the same status, so a failure can turn into another unnoticed. */
export function otherErrorWarning(bad: Run, { output }: Trial): string | undefined {
  const errorIn = (stderr: string): string => stderr.match(/^(?:[\w.]*(?:Error|Exception)\b|panic:).*/gm)?.at(-1) ?? "";
  const [was, is] = [errorIn(outputOf(bad)[1]), errorIn(output[1])];
  if (was.replace(/\d+/g, "") === is.replace(/\d+/g, "")) return undefined;
  const shown = (line: string): string => (line ? `"${shortened(line, 200)}"` : "no exception");
  return `the result ends as the bad run did, but with ${shown(is)} in place of ${shown(was)}; --match tells them apart`;
}
