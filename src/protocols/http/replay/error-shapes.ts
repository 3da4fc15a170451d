// An SDK shows an error's message only if the error looks like one from its own service.
import { concatBytes, encodeUtf8 } from "../../../model/bytes.ts";
import { type Header, headerValue, type RequestHead } from "../../../model/http.ts";
import { printable } from "../../../model/printable.ts";

export interface ErrorAnswer {
  /** By default 400, which no SDK retries. */
  readonly status?: number;
  readonly reason?: string;
  readonly headers: readonly Header[];
  readonly body: Uint8Array;
}

const ERROR_TYPE = "codeinstances_divergence";
/** AWS's SDKs name the exception after it. */
const AWS_CODE = "CodeInstancesDivergence";
const OLLAMA_PATH = /\/api\/(?:chat|generate|embed|embeddings|tags|show|ps|pull|push|create|copy|delete)$/;
/** The services that speak `restXml`, by the names that they are signed for. */
const XML_SERVICE = /^(?:s3(?:express|-object-lambda|-outposts)?|route53|cloudfront)$/;

/** An error with this message, as the client that made the request reads one. */
export function errorFor(request: RequestHead, message: string): ErrorAnswer {
  const header = (name: string): string => headerValue(request.headers, name) ?? "";
  const isAws =
    header("authorization").startsWith("AWS4-") || header("amz-sdk-invocation-id") || header("x-amz-target");
  if (isAws) return awsError(request, header, message);
  const isOllama = /^ollama\b/i.test(header("user-agent")) || OLLAMA_PATH.test(request.url.replace(/\?.*/s, ""));
  return json(isOllama ? { error: message } : modelError(message));
}

/** As OpenAI's and Anthropic's SDKs expect one. */
function modelError(message: string): object {
  return { type: "error", error: { type: ERROR_TYPE, message } };
}

/** The protocols are those of https://smithy.io/2.0/aws/protocols. */
function awsError({ method }: RequestHead, header: (name: string) => string, message: string): ErrorAnswer {
  if (header("smithy-protocol") === "rpc-v2-cbor") return cbor({ __type: AWS_CODE, message });
  const service = /\/([\w-]+)\/aws4_request/.exec(header("authorization"))?.[1];
  const error = `<Error><Type>Sender</Type><Code>${AWS_CODE}</Code><Message>${xmlText(message)}</Message></Error>`;
  // Public buckets are what is read with no credential. Such a request has no signature to name its service.
  const isPublicRead = !header("authorization") && (method === "GET" || method === "HEAD");
  if (service?.startsWith("s3") ? XML_SERVICE.test(service) : isPublicRead) {
    // boto3 takes a 400 to a HEAD for a bucket in another region, and asks again.
    return { ...xml(error), ...(method === "HEAD" && { status: 424, reason: "Failed Dependency" }) };
  }
  if (service === "ec2") return xml(`<Response><Errors>${error}</Errors></Response>`);
  const isQuery = header("content-type").startsWith("application/x-www-form-urlencoded");
  if (isQuery || XML_SERVICE.test(service ?? "")) return xml(`<ErrorResponse>${error}</ErrorResponse>`);
  // The model SDKs also sign requests to Bedrock, and read their own members.
  return json({ __type: AWS_CODE, message, ...modelError(message) }, ["x-amzn-errortype", AWS_CODE]);
}

function json(value: object, ...headers: Header[]): ErrorAnswer {
  return { headers: [["content-type", "application/json"], ...headers], body: encodeUtf8(JSON.stringify(value)) };
}

function xml(element: string): ErrorAnswer {
  const body = encodeUtf8(`<?xml version="1.0" encoding="UTF-8"?>\n${element}`);
  return { headers: [["content-type", "application/xml"]], body };
}

const XML_ENTITIES: Readonly<Record<string, string>> = { "&": "&amp;", "<": "&lt;", ">": "&gt;" };

function xmlText(text: string): string {
  return printable(text).replace(/[&<>\ufffe\uffff]/g, (mark) => XML_ENTITIES[mark] ?? "\ufffd");
}

/** A map of a few texts, by RFC 8949: 0xa0 plus the count begins the map, and 0x7a a text with a 32-bit length. */
function cbor(members: Readonly<Record<string, string>>): ErrorAnswer {
  const entries = Object.entries(members);
  const texts = entries.flat().flatMap((text) => {
    const [head, bytes] = [Uint8Array.of(0x7a, 0, 0, 0, 0), encodeUtf8(text)];
    new DataView(head.buffer).setUint32(1, bytes.length);
    return [head, bytes];
  });
  const headers: Header[] = [
    ["content-type", "application/cbor"],
    ["smithy-protocol", "rpc-v2-cbor"],
  ];
  return { headers, body: concatBytes([Uint8Array.of(0xa0 + entries.length), ...texts]) };
}
