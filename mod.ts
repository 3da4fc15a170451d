/**
 * A flight recorder for AI agents: record any program's run, and replay it offline. See docs/library.md.
 *
 * @module
 */
export { type DiffOptions, diff } from "./src/api/diff.ts";
export { type Answer, type ForkOptions, fork } from "./src/api/fork.ts";
export type {
  Content,
  Instance,
  InstanceCall,
  InstanceMessage,
  InstanceRequest,
  InstanceResponse,
} from "./src/api/instance.ts";
export { openInstance } from "./src/api/open-instance.ts";
export {
  type OpenProxy,
  type RecordProxyOptions,
  type RecordProxyResult,
  type ReplayProxyOptions,
  type ReplayProxyReport,
  startRecordProxy,
  startReplayProxy,
} from "./src/api/proxy.ts";
export { type RecordOptions, record } from "./src/api/record.ts";
export { type ReplayOptions, replay } from "./src/api/replay.ts";
export { type VerifyOptions, verify } from "./src/api/verify.ts";
export type { Change } from "./src/model/change.ts";
export { CodeInstancesError, type ErrorCode } from "./src/model/errors.ts";
export type { Ending } from "./src/model/events.ts";
export type { ForkedRun, KeptRun } from "./src/model/kept-run.ts";
export type { Divergence, ReplayReport } from "./src/model/report.ts";
export type { CallDiff, RunDiff } from "./src/model/run-diff.ts";
export type { Verification } from "./src/model/verification.ts";
export type { Progress } from "./src/model/watch.ts";
