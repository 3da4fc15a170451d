import { CodeInstancesError, messageOf } from "../../model/errors.ts";
import { shortened } from "../../model/wording.ts";

/** By the codes of https://docs.aws.amazon.com/AmazonS3/latest/API/ErrorResponses.html, the SDK's and the system's. */
const CAUSES: Readonly<Record<string, string>> = {
  AccessDenied: "access is denied to this key",
  ExpiredToken: "the session's token has expired",
  InvalidAccessKeyId: "the store doesn't know this access key id",
  NoSuchBucket: "there is no such bucket",
  PreconditionFailed: "the run was pushed again while it was being downloaded; try once more",
  RequestTimeTooSkewed: "this machine's clock is too far from the store's",
  SignatureDoesNotMatch: "the secret access key is wrong",
  SlowDown: "the store asks for fewer requests",
  CredentialsProviderError:
    "no credentials were found; set AWS_PROFILE, or AWS_ACCESS_KEY_ID and AWS_SECRET_ACCESS_KEY",
  ECONNREFUSED: "the store is down, or its endpoint is wrong: it refused the connection",
  ECONNRESET: "the store broke the connection",
  EPIPE: "the store broke the connection",
  ENOTFOUND: "the store's host name isn't known",
  EAI_AGAIN: "the store's host name can't be looked up",
  TimeoutError: "the store doesn't answer",
};

/** A failure of the whole store has the code `store`. An object that has gone is only a `file` that is missing. */
export function s3Error(address: string, key: string, error: unknown): CodeInstancesError {
  if (error instanceof CodeInstancesError) return error;
  const {
    name = "",
    code = "",
    $metadata,
  }: { name?: string; code?: string; $metadata?: { httpStatusCode?: number } } = Object(error);
  if (name === "NoSuchKey") return new CodeInstancesError("file", `${address}/${key} has gone from the store`);
  const status = $metadata?.httpStatusCode === undefined ? "" : `it answers with status ${$metadata.httpStatusCode}: `;
  const cause = CAUSES[code] ?? CAUSES[name] ?? status + shortened(messageOf(error).split("\n")[0] ?? "", 200);
  return new CodeInstancesError("store", `can't use ${address}: ${cause}`, { cause: error });
}
