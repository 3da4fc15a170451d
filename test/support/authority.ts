import { createServerAuthority } from "../../examples/demo/stand-in/authority.mjs";

/** A name that only `--resolve` knows. */
export const TEST_HOST = "api.example.test";

/** Signs the certificate of every HTTPS upstream. Each workspace has its certificate as `upstream.pem`. */
export const testAuthority = await createServerAuthority([TEST_HOST, "localhost", "127.0.0.1", "::1"]);
