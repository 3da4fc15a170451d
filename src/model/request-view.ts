/** A number as it was written, so that two integers which round to one float stay different. */
export class JsonNumber {
  readonly text: string;

  constructor(text: string) {
    this.text = text;
  }
}

export type Json = null | boolean | string | JsonNumber | readonly Json[] | ReadonlyMap<string, Json>;

/**
 * An object in a list of a large request, such as a message. Later requests that hold the same bytes have this very object, so
 * whatever is worked out from it is worth remembering.
 */
export class ResentObject extends Map<string, Json> {}

export type Field = readonly [name: string, value: string];

export interface FormPart {
  readonly name: string;
  readonly filename: string | undefined;
  readonly contentType: string | undefined;
  readonly content: Content;
}

/** What a body says, apart from how it is encoded and spelled. */
export type Content =
  | { readonly kind: "json"; readonly value: Json }
  | { readonly kind: "form"; readonly fields: readonly Field[] }
  | { readonly kind: "multipart"; readonly parts: readonly FormPart[] }
  | { readonly kind: "text"; readonly text: string }
  | { readonly kind: "binary"; readonly bytes: Uint8Array }
  /** Too large to hold. */
  | { readonly kind: "digest"; readonly sha256: string };

/** All of a request that decides which call it is. Credentials and ignored values are already blanked. */
export interface RequestView {
  readonly method: string;
  /** The URL without its query. */
  readonly location: string;
  /** Decoded and sorted by name. Repeats of a name keep their order. */
  readonly query: readonly Field[];
  /** The few headers that change the answer, such as `range`. Lower case and sorted. */
  readonly conditions: readonly Field[];
  readonly content: Content;
}
