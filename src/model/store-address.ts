// How a store, and a run in it, are named: see docs/stores.md.

export function isS3Address(address: string): boolean {
  return /^s3:\/\//i.test(address);
}

/** The start of a run's id, if the text is one, without `sha256:`. */
export function idPrefixIn(text: string): string | undefined {
  return /^(?:sha256:)?([\da-f]{1,64})$/i.exec(text)?.[1]?.toLowerCase();
}
