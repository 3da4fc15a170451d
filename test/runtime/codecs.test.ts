import { expect, test } from "bun:test";
import { codecs } from "../../src/runtime/codecs.ts";

// What differs between runtimes is in storage.test.ts.

test("deflates inputs around each window size", () => {
  for (const size of [0, 1, 249, 250, 251, 4096, 32_768, 300_000]) {
    const bytes = new Uint8Array(size).map((_, index) => (index * index) % 251);
    for (const effort of ["fast", "normal"] as const) {
      const inflated = codecs.decompress("deflate-raw", codecs.deflate(bytes, effort), { maxSize: size });
      expect(new Uint8Array(inflated)).toEqual(bytes);
    }
  }
});

test("refuses a zstd frame that asks for a gigabyte of window", () => {
  const frame = Uint8Array.of(0x28, 0xb5, 0x2f, 0xfd, 0, 20 << 3, 1, 0, 0);
  expect(() => codecs.decompress("zstd", frame, { maxSize: 100 })).toThrow("too large a window");
});
