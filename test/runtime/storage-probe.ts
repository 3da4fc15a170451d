// Bundled and run on each runtime by storage.test.ts. Prints what it saw as JSON.
import process from "node:process";
import { readInstance } from "../../src/format/reader.ts";
import { createInstanceWriter } from "../../src/format/writer.ts";
import { codecs } from "../../src/runtime/codecs.ts";
import { files } from "../../src/runtime/files.ts";
import { conversations, eventsOf } from "../format/instances.ts";

const [action, path, argument] = process.argv.slice(2);

const actions = {
  async write() {
    const writer = createInstanceWriter(files.create(path), codecs);
    for (const event of conversations(70)) writer.append(event);
    return writer.seal() ?? writer.failure.message;
  },
  async read() {
    const run = await readInstance(files.open(path), codecs, path);
    const written = [...conversations(70)];
    return [
      run.id,
      eventsOf(run).every((event, index) => !event.bytes || Buffer.compare(event.bytes, written[index].bytes) === 0),
    ];
  },
  race() {
    while (Date.now() < Number(argument));
    return Array.from({ length: 60 }, (_, index) => {
      const file = files.create(path);
      file.append(Buffer.from(`${process.pid} ${index}`));
      return `${process.pid} ${index}`;
    });
  },
  decompress() {
    const whole = files.read(path);
    const cut = whole.subarray(0, Math.floor(whole.length * 0.7));
    const attempt = (bytes, options = {}) => {
      try {
        return Buffer.from(codecs.decompress(argument, bytes, { maxSize: 1e6, ...options })).toString();
      } catch (error) {
        return error.code === "limit" ? "limit" : "refused";
      }
    };
    return {
      whole: attempt(whole),
      kept: attempt(cut, { allowTruncated: true }),
      refusals: [cut, whole.subarray(0, -1), whole.subarray(0, 0), Buffer.from("hello world, this is not it")].map(
        (bytes) => attempt(bytes),
      ),
      limited: attempt(whole, { maxSize: 100 }),
    };
  },
};

console.log(JSON.stringify(await actions[action]()));
