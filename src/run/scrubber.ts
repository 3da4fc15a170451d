import { REDACTED } from "../model/placeholders.ts";
import type { Runtime } from "../model/runtime.ts";
import { findSecrets, type SecretRules } from "../modes/run-secrets.ts";

/** A stretch of a secret this long is taken for a piece of it. */
const PIECE = 12;

export interface Scrubber {
  /** Replaces the values of this environment's secret variables, and the user's patterns. */
  text(text: string): string;
  /** The same for every string in plain data. Excerpts may hold only a piece of a secret, which goes too. */
  data<T>(value: T): T;
}

/** For what ends up in a CI log. A recording knows only the secrets that were set when it was made. */
export function createScrubber(runtime: Runtime, { redact }: SecretRules): Scrubber {
  const { redactor } = findSecrets(runtime, runtime.processes.environment(), { redact });
  const piecesOf = (text: string): string[] =>
    Array.from({ length: text.length - PIECE + 1 }, (_, at) => text.slice(at, at + PIECE));
  const secrets = [...redactor.secrets.byValue.keys()].filter((value) => redactor.knownValues(value) !== value);
  const pieces = new Set(secrets.flatMap(piecesOf));

  function withoutPieces(text: string): string {
    let [result, from] = ["", 0];
    for (const [at, piece] of piecesOf(text).entries()) {
      if (!pieces.has(piece)) continue;
      if (at >= from) result += text.slice(from, at) + REDACTED;
      from = at + PIECE;
    }
    return result + text.slice(from);
  }

  const text = (written: string): string =>
    redact.length > 0 ? redactor.text(written) : redactor.knownValues(written);
  const scrubbed = (_: string, value: unknown): unknown =>
    typeof value === "string" ? withoutPieces(text(value)) : value;
  return { text, data: (value) => JSON.parse(JSON.stringify(value, scrubbed)) };
}
