import { S3Client } from "@aws-sdk/client-s3";
import { state } from "@aws-sdk/core/client";

const CONNECTING_MS = 5000;
const SILENCE_MS = 30_000;
/** Stores other than Amazon's have no regions, and Amazon's leads on from this one to a bucket's own. */
const FALLBACK_REGION = "us-east-1";

/**
 * Credentials, the region, the endpoint and retries all come from the SDK, and so from AWS's usual settings. `signal` ends
 * each request that isn't sent with one of its own.
 */
export async function newClient(signal: AbortSignal | undefined): Promise<S3Client> {
  // The SDK would warn that its later releases drop Node 20. It is bundled, so that is nothing for a user to act on.
  state.warningEmitted = true;
  const { config } = new S3Client({ requestHandler: { connectionTimeout: CONNECTING_MS, socketTimeout: SILENCE_MS } });
  const endpoint = await config.serviceConfiguredEndpoint?.();
  const { requestHandler } = config;
  const handle: typeof requestHandler.handle = (request, options) =>
    // Node warns if many requests listen to one signal.
    requestHandler.handle(request, { abortSignal: signal && AbortSignal.any([signal]), ...options });
  return new S3Client({
    region: await config.region().catch(() => FALLBACK_REGION),
    followRegionRedirects: true,
    // Otherwise the settings are read again, and the middleware is put together again, for each request.
    endpoint,
    ignoreConfiguredEndpointUrls: true,
    cacheMiddleware: true,
    // A server of one's own seldom has a host name for each bucket.
    forcePathStyle: endpoint !== undefined,
    // Not every store knows the newer checksums. Each request's body is signed, and each run is checked against its id.
    requestChecksumCalculation: "WHEN_REQUIRED",
    responseChecksumValidation: "WHEN_REQUIRED",
    requestHandler: { handle },
  });
}
