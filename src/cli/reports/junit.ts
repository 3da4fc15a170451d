import { printable, unicodeEscape } from "../../model/printable.ts";
import type { TestResult } from "../../model/test-result.ts";

export interface JunitSuite {
  readonly startedAt: Date;
  readonly durationMs: number;
  readonly properties: Readonly<Record<string, string>>;
  readonly cases: readonly { readonly result: TestResult; readonly details: string }[];
}

const ELEMENTS = { failed: "failure", error: "error", skipped: "skipped" } as const;
/** What XML 1.0 has no way to write, besides control characters. */
const NOT_XML = /[\p{Surrogate}\ufffe\uffff]/gu;

export function junitXml({ startedAt, durationMs, properties, cases }: JunitSuite): string {
  const count = (status: TestResult["status"]): number => cases.filter(({ result }) => result.status === status).length;
  const totals = {
    name: "codeinstances",
    tests: cases.length,
    failures: count("failed"),
    errors: count("error"),
    skipped: count("skipped"),
    time: seconds(durationMs),
  };
  return [
    '<?xml version="1.0" encoding="UTF-8"?>',
    `<testsuites${attributes(totals)}>`,
    `  <testsuite${attributes({ ...totals, timestamp: startedAt.toISOString().slice(0, 19) })}>`,
    "    <properties>",
    ...Object.entries(properties).map(([name, value]) => `      <property${attributes({ name, value })}/>`),
    "    </properties>",
    ...cases.flatMap(caseLines),
    "  </testsuite>",
    "</testsuites>",
    "",
  ].join("\n");
}

function caseLines({ result, details }: JunitSuite["cases"][number]): string[] {
  const { file, status, message, duration, warnings, stdout, stderr } = result;
  const element = (name: string, text: string, given = {}): string =>
    `      <${name}${attributes(given)}>${text.split(/\r?\n/).map(escaped).join("\n")}</${name}>`;
  const errors = [...warnings.map((warning) => `codeinstances: warning: ${warning}\n`), stderr ?? ""].join("");
  return [
    `    <testcase${attributes({ name: file, classname: "codeinstances", file, time: seconds(duration) })}>`,
    ...(status === "passed" ? [] : [element(ELEMENTS[status], details, { message })]),
    ...(stdout ? [element("system-out", stdout)] : []),
    ...(errors ? [element("system-err", errors)] : []),
    "    </testcase>",
  ];
}

function attributes(values: Readonly<Record<string, string | number>>): string {
  return Object.entries(values)
    .map(([name, value]) => ` ${name}="${escaped(String(value))}"`)
    .join("");
}

function escaped(line: string): string {
  const shown = line.split("\t").map(printable).join("\t").replace(NOT_XML, unicodeEscape);
  return shown.replace(/[&<>"]/g, (mark) => `&#${mark.charCodeAt(0)};`);
}

function seconds(milliseconds: number): string {
  return (milliseconds / 1000).toFixed(3);
}
