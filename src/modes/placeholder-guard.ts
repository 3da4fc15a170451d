import { decodeLatin1 } from "../model/bytes.ts";
import type { Channel, Exchange, Part } from "../model/exchange.ts";
import { HEX_MARK, holdsPlaceholder, REDACTED } from "../model/placeholders.ts";
import type { SecretVariable } from "../model/secret-variable.ts";
import { answeringOf } from "../protocols/protocols.ts";

const WHOLE = `(?:eyJ[\\w.-]+|[\\w.-]{0,16})(?:${REDACTED}|${HEX_MARK})[\\w=%-]*`;
/** A placeholder as the whole value of a JSON or form field, which one quoted inside a prompt is not. */
const AS_FIELD = new RegExp(`"([\\w-]+)"\\s*:\\s*"${WHOLE}"|(?:^|&)([\\w-]+)=${WHOLE}(?:&|$)`);
/** Enough of a body's last piece to see a placeholder that the next piece completes. */
const OVERLAP = 4096;

/** Keeps from a real server the placeholders that stand for credentials, and the calls that their protocol objects to. */
export class PlaceholderGuard {
  /** Why calls weren't sent, each as a sentence. */
  readonly objections = new Set<string>();
  readonly #missing: readonly SecretVariable[];

  /** `missing`: the recording's secret variables that aren't set now. */
  constructor(missing: readonly SecretVariable[]) {
    this.#missing = missing;
  }

  /** Starts the call to the real server, and breaks it off before any placeholder is sent. */
  forward({ request, forward, objection: harm }: Exchange, first: readonly Part[], onRefused: () => void): Channel {
    const answering = answeringOf(request);
    let tail = "";
    let answered = false;
    let ours: Part[] | undefined;
    const objectionTo = (parts: readonly Part[]): string | undefined => {
      const text = tail + parts.map(textOf).join("");
      tail = text.slice(-OVERLAP);
      return this.#inBody(text);
    };
    const refuse = (objection: string): void => {
      const why = `${answering.label(request)} was not sent: ${objection}`;
      this.objections.add(why);
      ours = answered ? answering.interruption(request, why) : answering.refusal(request, why);
      onRefused();
    };
    const atOnce = harm?.() ?? this.#inHead(answering.credentialPlaces(request)) ?? objectionTo(first);
    if (atOnce) refuse(atOnce);
    const server = atOnce ? undefined : forward(first);
    return {
      async read(): Promise<readonly Part[]> {
        const parts = (await server?.read()) ?? [];
        answered ||= parts.length > 0;
        return ours ? ours.splice(0) : parts;
      },
      async write(parts): Promise<void> {
        const objection = ours ? undefined : objectionTo(parts);
        if (objection) refuse(objection);
        await server?.write(ours ? [{ kind: "failure", reason: "reset", message: "a credential is missing" }] : parts);
      },
    };
  }

  #inHead(places: readonly (readonly [place: string, text: string])[]): string | undefined {
    for (const [place, text] of places) {
      if (holdsPlaceholder(text)) return this.#unsetVariableIn(text) ?? fromRedactedAnswer(place);
    }
    return undefined;
  }

  #inBody(text: string): string | undefined {
    if (!holdsPlaceholder(text)) return undefined;
    const field = AS_FIELD.exec(text);
    return this.#unsetVariableIn(text) ?? (field ? fromRedactedAnswer(`its ${field[1] ?? field[2]} field`) : undefined);
  }

  #unsetVariableIn(text: string): string | undefined {
    const names = this.#missing
      .filter(({ placeholders }) => placeholders.some((one) => text.includes(one)))
      .map(({ name }) => name);
    return names.length > 0
      ? `it needs ${names.join(" and ")}, which ${names.length > 1 ? "aren't" : "isn't"} set`
      : undefined;
  }
}

function fromRedactedAnswer(place: string): string {
  return `${place} holds a placeholder from the recording; fork before the call that gave out that credential, or give the command again if it was there`;
}

function textOf(part: Part): string {
  if (part.kind !== "data") return "";
  return (part.messages ?? [part]).map(({ bytes }) => decodeLatin1(bytes)).join("");
}
