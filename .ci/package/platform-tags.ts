// A wheel's tags promise which systems it runs on, so they are read from the executable itself.
import { leastMacOs } from "./mach-o.ts";
import type { Target } from "./targets.ts";

/** The libraries that Bun links to. A manylinux wheel may count on each of them. */
const PARTS_OF_GLIBC = /^(?:lib(?:c|m|dl|rt|pthread)|ld-linux-[\w-]+)\.so\.\d$/;

export function platformTags({ system, processor }: Target, executable: Buffer): string[] {
  if (system === "darwin") return [`macosx_${leastMacOs(executable)}_0_${processor === "x64" ? "x86_64" : "arm64"}`];
  const machine = processor === "x64" ? "x86_64" : "aarch64";
  const minor = leastGlibc(executable);
  // pip before 20.3 knows only the older name.
  return [`manylinux_2_${minor}_${machine}`, ...(minor === 17 ? [`manylinux2014_${machine}`] : [])];
}

/** The minor version. The layout of a 64-bit ELF file is in elf(5). */
function leastGlibc(elf: Buffer): number {
  const headerAt = (index: number): number => Number(elf.readBigUInt64LE(40)) + index * 64;
  const contentOf = (header: number): Buffer =>
    elf.subarray(Number(elf.readBigUInt64LE(header + 24))).subarray(0, Number(elf.readBigUInt64LE(header + 32)));
  const headers = Array.from({ length: elf.readUInt16LE(60) }, (_, index) => headerAt(index));
  const dynamic = headers.find((header) => elf.readUInt32LE(header + 4) === 6);
  if (dynamic === undefined) throw new Error("the executable has no dynamic section");
  // It links to the section with the names of libraries, symbols and their versions.
  const names = contentOf(headerAt(elf.readUInt32LE(dynamic + 40)))
    .toString("latin1")
    .split("\0");
  const foreign = names.filter((name) => /\.so(?:\.|$)/.test(name) && !PARTS_OF_GLIBC.test(name));
  if (foreign.length > 0) throw new Error(`the executable needs ${foreign.join(", ")}, which isn't part of glibc`);
  return Math.max(17, ...names.map((name) => Number(/^GLIBC_2\.(\d+)/.exec(name)?.[1] ?? 0)));
}
