import { canonicalContent, canonicalRoute } from "../../src/match/canonical.ts";
import { parseIgnoreRule } from "../../src/match/ignore-rule.ts";
import { RequestReader } from "../../src/protocols/http/match/request-reader.ts";
import { codecs } from "../../src/runtime/codecs.ts";

export function meaning(request, ignore = []) {
  const { url = "/", body = "", headers = {} } = typeof request === "string" ? { body: request } : request;
  const head = { method: "POST", url: `https://api.test${url}`, version: "1.1", headers: Object.entries(headers) };
  const view = new RequestReader({ codecs, ignore: ignore.map(parseIgnoreRule) }).request(head, Buffer.from(body));
  return canonicalRoute(view) + canonicalContent(view.content);
}
