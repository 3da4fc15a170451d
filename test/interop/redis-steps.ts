import { join } from "node:path";
import { lazily } from "../support/lazily.ts";
import { type RedisOptions, startRedis } from "../support/redis.ts";
import { NODE, RUNTIMES } from "../support/runtimes.ts";
import { testWith } from "../support/toolchains.ts";
import { FILE, said, succeeded, Workspace } from "../support/workspace.ts";

export const test = testWith("redis", "redis-cli");
export const FORK = "run.fork.instance";

/** A workspace and a server for programs/redis/steps.mjs. Each step is its words, or a text with spaces between them. */
export async function stepsOn(options: RedisOptions = {}, runtime = RUNTIMES[0]) {
  const [workspace, redis] = [new Workspace(runtime), await startRedis(options)];
  const env = options.password ? { REDIS_PASSWORD: options.password } : {};
  const shown = lazily(() => workspace.show());
  let count = 0;
  function program(lines) {
    const steps = lines.map((line) => (typeof line === "string" ? line.split(" ") : line));
    const file = workspace.write(
      `steps-${++count}.json`,
      JSON.stringify({ server: { host: redis.host, port: redis.port }, steps }),
    );
    return [NODE, join(import.meta.dirname, "programs/redis/steps.mjs"), file];
  }
  return {
    workspace,
    redis,
    program,
    record: async (lines, more = {}) => said(succeeded(await workspace.record(program(lines), { env, ...more }))),
    report: (lines, ...flags) => workspace.report(program(lines), { flags }),
    fork: (lines, flags, more = {}) =>
      workspace.run(["fork", FILE, ...flags, "--", ...program(lines)], { env, ...more }),
    /** The number of the first recorded call that begins with these words. */
    async seqOf(start: string) {
      const { calls } = await shown();
      return `${calls.find(({ request }) => request.body.split("\n").at(-1).toLowerCase().startsWith(start.toLowerCase())).seq}`;
    },
  };
}
