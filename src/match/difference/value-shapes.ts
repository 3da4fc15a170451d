// What an id, a time, a duration, a port and a process id look like. A bare number or a word is none of them.

/** A value that changed, as the two runs have it. `label` is the text before it, or else the key that holds it. */
export interface ChangedValue {
  readonly values: readonly [string, string];
  readonly label: string;
}

interface Shape {
  /** A regular expression that finds such a value. */
  readonly source: string;
  /** Whether these two really are such values. Without it, any two that `source` finds are. */
  accepts?(changed: ChangedValue): boolean;
  /** A narrower expression for a rule. */
  narrowed?(changed: ChangedValue): string;
}

const WEEKDAY = "(?:(?:Mon|Tue|Wed|Thu|Fri|Sat|Sun)[a-z]*,? )?";
const MONTH = "(?:Jan|Feb|Mar|Apr|May|Jun|Jul|Aug|Sep|Oct|Nov|Dec)[a-z]*";
const NUMBER = String.raw`\d+(?:\.\d+)?(?:e-\d+)?`;

const ID_LABEL = /(?:(?:^|[^a-z])(?:id|uid|nonce)|(?<=[a-z])I[dD]|\bID)\W*(?:[a-z]+[-_])?$/;
const PORT_LABEL = /(?:(?:localhost|\d+\.\d+\.\d+\.\d+|\[::1?\]):|(?:^|[^a-z])port\W*|Port\W*|PORT\W*)$/;
const PROCESS_LABEL = /(?:^|[^a-z])(?:p[gp]?id|process(?:[ _]?id)?)\W*$/i;
const DURATION_LABEL = /(?:duration|elapsed|latency|took|(?:^|[^a-z])time)(?:_?(?:ms|s|secs?|seconds))?\W*$/i;
/** A length of time that someone chose, which doesn't vary by itself. */
const SETTING_LABEL = /(?:timeout|limit|max|within|every|interval|ttl|delay|budget)\w*(?: of)?\W*$/i;

const labelled =
  (pattern: RegExp): Shape["accepts"] =>
  ({ label }) =>
    pattern.test(label);

/** The first that fits is taken. */
export const SHAPES: readonly Shape[] = [
  { source: "[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}" },
  { source: "[0-9A-F]{8}(?:-[0-9A-F]{4}){3}-[0-9A-F]{12}" },
  { source: String.raw`\d{4}-\d\d-\d\d[T ]\d\d:\d\d(?::\d\d(?:[.,]\d+)?)?` },
  // The date in a name such as a model's is a version.
  { source: String.raw`\d{4}-\d\d-\d\d`, accepts: ({ label }) => !/[a-z][\w.]*-$/i.test(label) },
  { source: String.raw`${WEEKDAY}(?:${MONTH} +\d\d?(?:, \d{4})?|\d\d? ${MONTH} \d{4})` },
  { source: String.raw`\d\d?/\d\d?/\d{4}` },
  { source: String.raw`\d\d?:\d\d:\d\d(?:[.,]\d+)?(?:\s[AP]M)?` },
  { source: String.raw`\d\d:\d\d` },
  // A Unix time, in seconds or any finer unit.
  { source: String.raw`(?:1[5-9]|2[01])\d{8}(?:\d{3}){0,3}(?:\.\d+)?` },
  { source: String.raw`\d{2,5}`, accepts: labelled(PORT_LABEL) },
  { source: String.raw`\d+`, accepts: labelled(PROCESS_LABEL) },
  { source: `${NUMBER}(?= ?(?:[nuµm]s|milliseconds))`, accepts: ({ label }) => !SETTING_LABEL.test(label) },
  {
    source: String.raw`${NUMBER}(?= ?(?:s|secs?|seconds?)\b)`,
    accepts: ({ label, values }) => !SETTING_LABEL.test(label) && values.some((value) => value.includes(".")),
  },
  {
    source: NUMBER,
    accepts: ({ label }) => !SETTING_LABEL.test(label) && (DURATION_LABEL.test(label) || /(?:_ms|Ms)\W*$/.test(label)),
  },
  { source: "[0-9a-f]{6,}", accepts: isHexId, narrowed: ({ values }) => `[0-9a-f]${lengthOf(values)}` },
  { source: "[0-9A-Za-z]{8,}", accepts: isRandomToken, narrowed: ({ values }) => `[0-9A-Za-z]${lengthOf(values)}` },
];

function isHexId({ values, label }: ChangedValue): boolean {
  const [one, other] = values;
  if (one.length !== other.length || !/\d/.test(one + other)) return false;
  return ID_LABEL.test(label) || (one.length >= 8 && /[a-f]/.test(one + other) && differsThroughout(values));
}

/** In a name such as `Base64Url`, letters and digits come in a few long runs, and a changed name keeps most of them. */
function isRandomToken({ values, label }: ChangedValue): boolean {
  const [one, other] = values;
  const turns = `${one} ${other}`.match(/\d(?=[A-Za-z])|[A-Za-z](?=\d)|[a-z](?=[A-Z])/g)?.length ?? 0;
  const isMixed = /\d/.test(one + other) && turns >= (ID_LABEL.test(label) ? 3 : 5);
  return isMixed && Math.abs(one.length - other.length) <= 2 && differsThroughout(values);
}

function differsThroughout([one, other]: ChangedValue["values"]): boolean {
  return [...one].filter((character, at) => character !== other[at]).length > one.length / 2;
}

function lengthOf([{ length: one }, { length: other }]: ChangedValue["values"]): string {
  return one === other ? `{${one}}` : `{${Math.min(one, other)},${Math.max(one, other)}}`;
}
