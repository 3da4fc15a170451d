/**
 * A flight recorder for AI agents: record any program's run, and replay it offline. See docs/library.md.
 *
 * @module
 */

export { type BatchOptions, type FoundInstances, findInstances, type SelectOptions } from "./src/api/batch.ts";
export { type DiffOptions, diff } from "./src/api/diff.ts";
export { type ExportedRun, type ExportOptions, exportRun } from "./src/api/export-run.ts";
export { type Answer, type ForkOptions, fork } from "./src/api/fork.ts";
export { type GrepMatch, type GrepOptions, type GrepResult, grep } from "./src/api/grep.ts";
export { type FailureGroup, type GroupedRuns, group } from "./src/api/group.ts";
export { type ImportedRun, type ImportOptions, importHar } from "./src/api/import-har.ts";
export type {
  Content,
  Instance,
  InstanceCall,
  InstanceFile,
  InstanceFileChange,
  InstanceFiles,
  InstanceMessage,
  InstanceRequest,
  InstanceResponse,
} from "./src/api/instance.ts";
export type { Isolation } from "./src/api/isolation.ts";
export { type KeygenOptions, keygen } from "./src/api/keygen.ts";
export { type LearnOptions, learn } from "./src/api/learn.ts";
export { type ListedRun, type ListOptions, list, type RunList } from "./src/api/list.ts";
export { type OpenOptions, openInstance } from "./src/api/open-instance.ts";
export {
  type OpenProxy,
  type RecordProxyOptions,
  type RecordProxyResult,
  type ReplayProxyOptions,
  type ReplayProxyReport,
  startRecordProxy,
  startReplayProxy,
} from "./src/api/proxy.ts";
export { type PruneOptions, prune } from "./src/api/prune.ts";
export { type PulledRun, type PullOptions, pull } from "./src/api/pull.ts";
export { type PushedRuns, type PushOptions, push } from "./src/api/push.ts";
export { type RecordOptions, record } from "./src/api/record.ts";
export { type RecordSplitOptions, recordSplit } from "./src/api/record-split.ts";
export { type RedactedRun, type RedactOptions, redact } from "./src/api/redact.ts";
export { type ReplayOptions, replay } from "./src/api/replay.ts";
export { type ReportOptions, report } from "./src/api/report.ts";
export { run } from "./src/api/run.ts";
export { type ShowOptions, show, showJson } from "./src/api/show.ts";
export { type ShrinkOptions, type ShrinkResult, shrink } from "./src/api/shrink.ts";
export { type SignedRun, type SignedRuns, type SignOptions, sign } from "./src/api/sign.ts";
export { type TestOptions, type TestReport, test } from "./src/api/test.ts";
export { type VerifyOptions, verify } from "./src/api/verify.ts";
export { version } from "./src/api/version.ts";
export { type ViewedRun, type ViewOptions, view } from "./src/api/view.ts";
export type { CreatedKey } from "./src/format/signatures/create-key.ts";
export type { Change } from "./src/model/change.ts";
export { CodeInstancesError, type ErrorCode, type FileError, OptionError } from "./src/model/errors.ts";
export type { Ending } from "./src/model/events.ts";
export type { ForkedRun, KeptRun, KeptScopeRun, SplitRun } from "./src/model/kept-run.ts";
export type { Learned, LearnedRule } from "./src/model/learned.ts";
export type { BaseUrlChange, Crash, Divergence, ReplayReport } from "./src/model/report.ts";
export type { CallDiff, FileDiff, RunDiff } from "./src/model/run-diff.ts";
export type { CallRole, Scope } from "./src/model/scope.ts";
export type { AnswerField, Cause } from "./src/model/shrink-result.ts";
export type { PrunedRun, PushedRun } from "./src/model/stored-runs.ts";
export type { TestResult } from "./src/model/test-result.ts";
export type { Verification } from "./src/model/verification.ts";
export type { Progress } from "./src/model/watch.ts";
