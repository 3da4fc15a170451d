/** The tests that don't give the same result under `record`, with the reason. docs/limits.md names each. */
export const KNOWN_DIFFERENCES: readonly { tests: RegExp; reason: string }[] = [
  {
    tests: /\.test_get_ca_certs_capath$/,
    // Hiding it would break truststore on macOS and Windows, which hands that list to the system's verifier.
    reason: "a TLS client's context lists our authority among its roots",
  },
  { tests: /\.test_empty_env$/, reason: "a child gets our variables even when it is given no others" },
];
