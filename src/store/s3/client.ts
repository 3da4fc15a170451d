import { S3Client } from "@aws-sdk/client-s3";
import { state } from "@aws-sdk/core/client";

const CONNECTING_MS = 5000;
const SILENCE_MS = 30_000;
/** Stores other than Amazon's have no regions, and Amazon's leads on from this one to a bucket's own. */
const FALLBACK_REGION = "us-east-1";

/** Credentials, the region, the endpoint and retries all come from the SDK, and so from AWS's usual settings. */
export function newClient(): S3Client {
  // The SDK would warn that its later releases drop Node 20. It is bundled, so that is nothing for a user to act on.
  state.warningEmitted = true;
  const { region, endpointProvider } = new S3Client({}).config;
  return new S3Client({
    region: () => region().catch(() => FALLBACK_REGION),
    followRegionRedirects: true,
    // A server of one's own seldom has a host name for each bucket.
    endpointProvider: (facts, context) =>
      endpointProvider({ ...facts, ForcePathStyle: facts.Endpoint !== undefined }, context),
    // Not every store knows the newer checksums. Each request's body is signed, and each run is checked against its id.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    requestHandler: { connectionTimeout: CONNECTING_MS, socketTimeout: SILENCE_MS },
  });
}
