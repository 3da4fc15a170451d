import { expect } from "bun:test";
import { equalBytes } from "../../src/model/bytes.ts";
import { stdioPieces } from "../../src/model/run.ts";
import { output, read, START, write } from "./instances.ts";

/** Returns the file's size. Reads backwards first, so that no source is decoded yet. */
export async function roundTrip(bodies: Uint8Array[]) {
  const file = await write([START, ...bodies.map(output)]);
  for (const order of [[...bodies.keys()].reverse(), [...bodies.keys()]]) {
    const pieces = stdioPieces(await read(file), "stdout");
    expect(order.filter((index) => !equalBytes(pieces[index].read(), bodies[index]))).toEqual([]);
  }
  return file.length;
}
