import { type Learned, type LearnedRule, narrowestRulesFor } from "../model/learned.ts";
import { isRefusal, type ReplayReport } from "../model/report.ts";

type Pace = "instant" | "recorded";

/** Replays with these rules beside the user's own. */
export type Replay = (rules: readonly string[], pace: Pace) => Promise<ReplayReport>;

/** A value such as a duration is sometimes the same by chance, so one match proves little. */
const MATCHES_IN_A_ROW = 3;
const MOST_REPLAYS = 20;

/** Replays until the run matches, with a rule for each value that is seen to vary. */
export async function learnWhatVaries(replay: Replay, pace: Pace): Promise<Learned> {
  const rules = new Map<string, LearnedRule>();
  let replays = 0;
  async function settle(at: Pace): Promise<ReplayReport> {
    for (let [round, matches] = [1, 0]; ; round++) {
      replays++;
      const report = await replay([...rules.keys()], at);
      matches = report.matched ? matches + 1 : 0;
      const fresh = rulesIn(report).filter(({ rule }) => !rules.has(rule));
      for (const found of fresh) rules.set(found.rule, rules.get(found.rule) ?? found);
      if (matches === MATCHES_IN_A_ROW || round === MOST_REPLAYS || (!report.matched && fresh.length === 0))
        return report;
    }
  }
  const learned = (report: ReplayReport, needsPace = false): Learned => ({
    rules: report.matched ? [...rules.values()] : [],
    ...(needsPace && { pace: "recorded" }),
    replays,
    report,
  });
  const first = await settle(pace);
  if (first.matched) return learned(first);
  if (pace === "instant") {
    const paced = await settle("recorded");
    if (paced.matched) {
      // The slower pace is only asked for if the run still needs it, now that all the rules are known.
      const instant = await settle("instant");
      return instant.matched ? learned(instant) : learned(paced, true);
    }
  }
  return learned(first);
}

/** Once a request has had no answer or a wrong one, what the program does next shows nothing about a normal run. */
function rulesIn({ divergences }: ReplayReport): LearnedRule[] {
  const found: LearnedRule[] = [];
  for (const divergence of divergences) {
    const rules = narrowestRulesFor(divergence);
    found.push(...rules);
    if (rules.length === 0 || isRefusal(divergence)) break;
  }
  return found;
}
