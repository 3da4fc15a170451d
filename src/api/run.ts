/** The shim defines it only under `record --split`, and when one of those runs is replayed. */
const JOB = Symbol.for("codeinstances.job");

/**
 * Marks `work` as one job, which `record --split` keeps as an instance of its own. With no recorder, it only calls
 * `work`. Inside a request or another job, `work` stays a part of that one.
 *
 * @example
 * for await (const job of queue) await run(`job-${job.id}`, () => handle(job));
 */
export async function run<T>(name: string, work: () => T | PromiseLike<T>): Promise<T> {
  if (typeof name !== "string" || name === "") throw new TypeError("run needs the job's name, and then a function");
  if (typeof work !== "function") throw new TypeError(`run("${name}") needs a function to call`);
  const job: (<R>(name: string, work: () => R | PromiseLike<R>) => Promise<R>) | undefined = Reflect.get(
    globalThis,
    JOB,
  );
  return await (job ? job(name, work) : work());
}
