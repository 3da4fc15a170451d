// Where each API that src/llm decodes keeps what a tool returned. A result's id and name aren't part of it, so a result
// that is missing, added or given for another call still makes another request.
import { remembered } from "../model/remembered.ts";
import { type Content, type Json, ResentObject } from "../model/request-view.ts";
import { isList, isObject } from "./difference/spelling.ts";

type Members = ReadonlyMap<string, Json>;
type Edit = (members: Members) => Members;

/** For the APIs that don't name the model in the body. */
const MODEL_PATH =
  /(?:\/chat\/completions|\/responses|\/converse(?:-stream)?|\/invoke[\w-]*|:\w*(?:generateContent|rawPredict|countTokens))\/?$/i;

/** What a request to a model says apart from its tool results. Any other request stays as it is. */
export function withoutToolResults(content: Content, url = ""): Content {
  if (content.kind !== "json" || !isObject(content.value)) return content;
  if (!content.value.has("model") && !MODEL_PATH.test(url.replace(/\?.*/s, ""))) return content;
  const body = inside(inside(content.value, ["messages"], message), ["input"], responsesItem);
  // Code Assist wraps Gemini's body in `request`.
  return { kind: "json", value: inside(geminiBody(body), ["request"], geminiBody) };
}

/** OpenAI's chat and Ollama give a result a message of its own. Anthropic and Bedrock make it a part of the user's. */
function message(members: Members): Members {
  const role = members.get("role");
  if (role === "tool" || role === "function") return without(members, "content", "images");
  return inside(members, ["content"], (part) =>
    part.get("type") === "tool_result"
      ? without(part, "content", "is_error")
      : inside(part, ["toolResult"], (result) => without(result, "content", "status")),
  );
}

function responsesItem(item: Members): Members {
  const type = item.get("type");
  return typeof type === "string" && type.endsWith("_call_output") ? without(item, "output", "status") : item;
}

function geminiBody(body: Members): Members {
  return inside(body, ["contents"], geminiTurn);
}

function geminiTurn(turn: Members): Members {
  return inside(turn, ["parts"], (part) =>
    inside(part, ["functionResponse", "function_response"], (result) => without(result, "response", "parts")),
  );
}

const forResent = remembered((edit: Edit) => remembered((item: ResentObject) => new ResentObject(edit(item))));

/** Edits the object under any of these keys, or each object of the list there. */
function inside(members: Members, keys: readonly string[], edit: Edit): Members {
  const edited = (value: Json): Json =>
    value instanceof ResentObject ? forResent(edit)(value) : isObject(value) ? edit(value) : value;
  const result = new Map(members);
  for (const key of keys) {
    const value = members.get(key);
    if (value !== undefined) result.set(key, isList(value) ? value.map(edited) : edited(value));
  }
  return result;
}

function without(members: Members, ...keys: readonly string[]): Members {
  return new Map([...members].filter(([key]) => !keys.includes(key)));
}
