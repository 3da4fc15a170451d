// Reads values in a worker loop, which the first release kept under the worker.
const jobs = [1, 2, 3, 4, 5, 6];
async function work() {
  while (jobs.length > 0) {
    const job = jobs.shift();
    await null;
    console.log(job, crypto.randomUUID(), Date.now(), Math.random());
  }
}
await Promise.all([work(), work()]);
