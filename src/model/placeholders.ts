// What stands in a file where a secret was. Placeholders need no escaping in a URL, a header, JSON or a shell.

/** For the value of a credential header or field. */
export const REDACTED = "REDACTED";

/** For the value of a secret variable. On replay the variable is set to this, so the program sends it again. */
export function variablePlaceholder(name: string): string {
  return `${REDACTED}_${name.replace(/\W/g, "_")}_`;
}

/** For a match of the user's own pattern. The pattern may itself be the secret, so only the match's size is kept. */
export function patternPlaceholder(byteCount: number): string {
  return `${REDACTED}-${byteCount}-`;
}

export const PATTERN_PLACEHOLDER = /REDACTED-(\d{1,9})-/g;
