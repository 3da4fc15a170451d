// What the servers do, whatever their framework.
import { setTimeout as sleep } from "node:timers/promises";

export const ask = async (path) => (await fetch(`${process.env.API}${path}`)).text();
const token = process.env.API && (await ask("/start-up"));

export async function fail(tag) {
  throw new RangeError(`no ${tag} after ${await ask(`/fail/${tag}`)} with ${token}`);
}

/** The first request starts a loop, which then sends what any request has left for it. */
function sharedLoop(wait) {
  const left = [];
  let wake;
  async function loop() {
    for (;;) {
      while (left.length > 0) console.log(`sent ${await ask(`/queued/${left.shift()}`)}`);
      await wait((waking) => {
        wake = waking;
      });
    }
  }
  let isLooping = false;
  return (tag) => {
    left.push(tag);
    if (!isLooping) loop();
    isLooping = true;
    wake?.();
  };
}

/** Each goes on after the response. */
export const AFTERWARDS = {
  async later(tag) {
    await sleep(400);
    console.log(`later ${await ask(`/later/${tag}`)}`);
  },
  interval(tag) {
    const timer = setInterval(() => ask(`/tick/${tag}`).then(() => console.log("ticked"), clearInterval(timer)), 100);
  },
  polling: sharedLoop(() => sleep(30)),
  ticking: sharedLoop(() => new Promise((resolve) => setTimeout(resolve, 30))),
  waiting: sharedLoop((keep) => new Promise(keep)),
  async rejection(tag) {
    throw new TypeError(`rejected ${tag} ${await ask(`/rejection/${tag}`)}`);
  },
  crash(tag) {
    setTimeout(() => {
      throw new SyntaxError(`crashed ${tag}`);
    }, 50);
  },
};
