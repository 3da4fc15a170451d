export function pairs(fields: Record<string, string>) {
  return Object.entries(fields).map(([name, value]) => ({ name, value }));
}

export function entry({ request = {}, response = {}, ...rest } = {}) {
  return {
    startedDateTime: "2026-03-04T05:06:07.000Z",
    time: 0,
    request: { method: "GET", url: "https://api.test/a", httpVersion: "HTTP/1.1", headers: [], ...request },
    response: { status: 200, httpVersion: "HTTP/1.1", headers: [], content: { text: "café" }, ...response },
    ...rest,
  };
}

export function har(...entries) {
  return JSON.stringify({ log: { version: "1.2", creator: { name: "Browser", version: "1" }, entries } }, null, 2);
}
