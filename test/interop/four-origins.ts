import { TEST_HOST } from "../support/authority.ts";
import { type Routes, startUpstream } from "../support/upstream.ts";

/** HTTP and HTTPS upstreams, each on loopback and under another host's name. */
export async function startFourOrigins(routes?: Routes) {
  const upstreams = await Promise.all([false, true, false, true].map((secure) => startUpstream({ secure, routes })));
  const loopback = [upstreams[0].origin, upstreams[1].origin];
  const named = [`http://${TEST_HOST}`, `https://${TEST_HOST}`];
  return {
    upstreams,
    loopback,
    named,
    urls: [...loopback, ...named],
    flags: [80, 443].flatMap((port, index) => [
      "--resolve",
      `${TEST_HOST}:${port}=127.0.0.1:${upstreams[2 + index].port}`,
    ]),
    /** The answers so far, in the order of `urls`. */
    tokens: () => upstreams.flatMap(({ requests }) => requests.map(({ token }) => token)),
  };
}
