// The keys in a store: see docs/stores.md.
import type { Period } from "../model/selection.ts";

export const BY_ID = "by-id/";
export const BY_DAY = "by-day/";

/** How a run's key ends if it isn't encrypted. */
export const PLAIN = "instance";

const RUN_KEY = /^by-id\/([\da-f]{64})\.(?:((?:[\da-f]{8}\.instance\.age)|instance)|\d{3}-([\da-f]{16})\.signature)$/;
const PAGE_KEY = /^by-day\/\d{4}-\d\d-\d\d\/\d\d-([\da-f]{32})\.json$/;
const LAST_MOMENT = Date.UTC(9999, 11, 31);

/** An object is either a copy of the run, in some `form`, or one of its signatures. */
export interface RunKey {
  readonly key: string;
  /** The run's id, without `sha256:`. */
  readonly hash: string;
  readonly form: string | undefined;
  readonly signature: string | undefined;
}

/** Undefined for an object that isn't ours. */
export function readRunKey(key: string): RunKey | undefined {
  const [, hash, form, signature] = RUN_KEY.exec(key) ?? [];
  return hash === undefined ? undefined : { key, hash, form, signature };
}

export function formFor(recipientsTag: string | undefined): string {
  return recipientsTag === undefined ? PLAIN : `${recipientsTag}.${PLAIN}.age`;
}

export function copyKey(hash: string, form: string): string {
  return `${BY_ID}${hash}.${form}`;
}

/** The position keeps a file's signatures in their order. */
export function signatureKey(hash: string, position: number, signature: string): string {
  return `${BY_ID}${hash}.${String(position).padStart(3, "0")}-${signature}.signature`;
}

/** How the keys begin of the catalog's pages for the runs that started in this moment's hour, in UTC. */
export function hourKey(time: number): string {
  return BY_DAY + new Date(Math.min(Math.max(time, 0), LAST_MOMENT)).toISOString().slice(0, 13).replace("T", "/");
}

export function pageKey(hour: string, contentHash: string): string {
  return `${hour}-${contentHash.slice(0, 32)}.json`;
}

export function isPageKey(key: string): boolean {
  return PAGE_KEY.test(key);
}

export function isPastPeriod(key: string, { until }: Period): boolean {
  return until !== undefined && key > `${hourKey(until)}~`;
}
