/** A header as it was sent. Each character of the name and value stands for one byte (Latin-1). */
export type Header = readonly [name: string, value: string];

export type HttpVersion = "1.0" | "1.1" | "2";

export interface RequestHead {
  readonly method: string;
  /** Absolute, with the path and query as the program wrote them. */
  readonly url: string;
  /** The `host:port` that the program connected to, where that is an address and the URL has a name. */
  readonly via?: string | undefined;
  readonly version: HttpVersion;
  readonly headers: readonly Header[];
}

export interface ResponseHead {
  readonly status: number;
  readonly reason: string;
  readonly version: HttpVersion;
  readonly headers: readonly Header[];
}

/** Every value of a header, in order. `name` must be lower case. */
export function headerValues(headers: readonly Header[], name: string): string[] {
  const values: string[] = [];
  for (const header of headers) if (isNamed(header, name)) values.push(header[1]);
  return values;
}

export function headerValue(headers: readonly Header[], name: string): string | undefined {
  for (const header of headers) if (isNamed(header, name)) return header[1];
  return undefined;
}

function isNamed(header: Header, name: string): boolean {
  return header[0].length === name.length && header[0].toLowerCase() === name;
}

/** The items of a comma-separated header, across its repeats, as they are written. */
export function headerItems(headers: readonly Header[], name: string): string[] {
  const values = headerValues(headers, name);
  return values.some((value) => value.includes(",")) ? values.join().split(",") : values;
}

/** The lower-case items of a comma-separated header, across its repeats. */
export function headerTokens(headers: readonly Header[], name: string): string[] {
  const tokens: string[] = [];
  for (const item of headerItems(headers, name)) {
    const token = item.trim().toLowerCase();
    if (token !== "") tokens.push(token);
  }
  return tokens;
}

export function withoutHeaders(headers: readonly Header[], ...names: string[]): Header[] {
  return headers.filter(([name]) => !names.includes(name.toLowerCase()));
}

/** Whether another response follows this one in the same call. */
export function isInterim(status: number): boolean {
  return status < 200 && status !== 101;
}

export function expectsContinue({ headers }: RequestHead): boolean {
  return headerTokens(headers, "expect").includes("100-continue");
}
