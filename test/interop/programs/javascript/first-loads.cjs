// Usage: first-loads.cjs HOST. Tries the hooks in several processes, each of which loads another module first.
const [, , host, first] = process.argv;
const FIRST_LOADS = {
  https: () => require("node:https"),
  http2: () => import("node:http2"),
  dns: () => import("node:dns/promises"),
  cluster: () => require("node:cluster"),
  fetch: () => new Response(""),
  crypto: () => crypto.randomUUID(),
};

async function tryHooks() {
  const loaded = await FIRST_LOADS[first]();
  const { lookup } = await import("node:dns/promises");
  const { connect } = await import("node:tls");
  const { execFileSync } = await import("node:child_process");
  const { randomUUID } = await import("node:crypto");
  const seen = {
    lookup: (await lookup(host)).address,
    // Only the recorder knows the name, so without it the error would be another.
    connect: await new Promise((resolve) => connect(1, host).on("error", ({ code }) => resolve(code))),
    isChildInRun: execFileSync("/usr/bin/env", { env: {} }).includes("CODEINSTANCES_SETTINGS="),
    ids: [first === "crypto" && loaded, randomUUID(), require("node:perf_hooks").performance.now()],
  };
  console.log(JSON.stringify(seen));
}

if (first) tryHooks();
else {
  for (const name of Object.keys(FIRST_LOADS)) {
    require("node:child_process").execFileSync(process.execPath, [__filename, host, name], { stdio: "inherit" });
  }
}
