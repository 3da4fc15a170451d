// What a test runner's plugin may ask. See docs/runner-protocol.md.
import * as v from "valibot";
import { CodeInstancesError } from "../../model/errors.ts";
import type { Environment } from "../../model/processes.ts";
import { type MarkedTest, RUNNER_OUTCOMES, STRAY_KINDS, TEST_MODES } from "../../model/test-runner.ts";

const STATE = {
  mode: v.optional(v.string()),
  env: v.optional(v.record(v.string(), v.string())),
  directory: v.optional(v.string()),
};

const OPTIONS = v.optional(v.record(v.string(), v.unknown()), {});

const REQUEST = v.pipe(
  v.string(),
  v.parseJson(),
  v.variant("op", [
    v.object({ op: v.literal("open"), pid: v.number(), runner: v.optional(v.number()) }),
    v.object({ op: v.literal("variables"), paths: v.array(v.string()), ...STATE }),
    v.object({
      op: v.literal("begin"),
      file: v.string(),
      name: v.string(),
      recordWith: v.optional(v.string(), "the tests with CODEINSTANCES_MODE=once"),
      folders: v.optional(v.record(v.string(), v.pipe(v.string(), v.nonEmpty()))),
      options: OPTIONS,
      ...STATE,
    }),
    v.object({
      op: v.literal("judge"),
      to: v.string(),
      kind: v.picklist(STRAY_KINDS),
      runner: v.number(),
      file: v.string(),
      where: v.optional(v.string()),
      names: v.optional(v.array(v.string())),
      options: OPTIONS,
      ...STATE,
    }),
    v.object({ op: v.literal("drop") }),
    v.object({ op: v.literal("end"), outcome: v.picklist(RUNNER_OUTCOMES) }),
    v.object({ op: v.literal("unused"), tests: v.array(v.object({ file: v.string(), names: v.array(v.string()) })) }),
  ]),
);

export type Request = v.InferOutput<typeof REQUEST>;
export type BeginRequest = Extract<Request, { op: "begin" }>;

export function readRequest(line: string): Request {
  const { issues, output } = v.safeParse(REQUEST, line);
  if (!issues) return output;
  // The value isn't shown, since a request holds the whole environment.
  const where = v.getDotPath(issues[0]) ?? "JSON";
  throw new CodeInstancesError("usage", `a plugin's request has a fault in its ${where}; is it of another release?`);
}

export function modeOf(given: string | undefined, env: Environment): MarkedTest["mode"] {
  const text = given ?? env.CODEINSTANCES_MODE ?? "";
  const mode = TEST_MODES.find((known) => known === (text.trim().toLowerCase() || "replay"));
  if (mode) return mode;
  const what = given === undefined ? "CODEINSTANCES_MODE" : "the mode";
  throw new CodeInstancesError("usage", `${what} must be replay, record or once, not "${text}"`);
}
