/**
 * An HTTP URL in one spelling, with no user, password, query or closing slash. A WebSocket's is spelled as its
 * handshake's. Undefined for any other text.
 */
export function tidyUrl(text: string): string | undefined {
  const written = text.trim().replace(/^ws/i, "http");
  if (!/^https?:\/\//i.test(written) || !URL.canParse(written)) return undefined;
  const { origin, pathname } = new URL(written);
  return origin + pathname.replace(/\/+$/, "");
}

/** Whether a URL is this tidy one, or is below it. */
export function isUnder(base: string, url: string): boolean {
  return `${tidyUrl(url)}/`.startsWith(`${base}/`);
}

/** The tidy URLs that a URL is under, from its origin to itself. */
export function basesOf(url: string): string[] {
  const parts = tidyUrl(url)?.split("/", 32) ?? [];
  return parts.slice(2).map((_, depth) => parts.slice(0, depth + 3).join("/"));
}
