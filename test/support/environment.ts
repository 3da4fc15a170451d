import { join } from "node:path";

const ROOT = join(import.meta.dirname, "../..");

export type Variables = Record<string, string | undefined>;

/** No proxy, certificate, buffering or credential settings of the developer's, and nothing that calls home. */
export function cleanEnvironment(extra: Variables = {}): Variables {
  return {
    PATH: process.env.PATH,
    HOME: process.env.HOME,
    XDG_CACHE_HOME: join(ROOT, "node_modules/.cache"),
    LANG: "C.UTF-8",
    PYTHONDONTWRITEBYTECODE: "1",
    PYTHONNOUSERSITE: "1",
    DO_NOT_TRACK: "1",
    DENO_NO_UPDATE_CHECK: "1",
    AWS_EC2_METADATA_DISABLED: "true",
    METADATA_SERVER_DETECTION: "none",
    NO_GCE_CHECK: "true",
    LANGSMITH_TRACING: "false",
    OTEL_SDK_DISABLED: "true",
    GOTOOLCHAIN: "local",
    GOPROXY: "off",
    ...extra,
  };
}
