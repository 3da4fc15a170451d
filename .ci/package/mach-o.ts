// Reads and changes a 64-bit macOS executable. The layout is in Apple's mach-o/loader.h.
const [HEADER_SIZE, COUNT_AT, COMMANDS_SIZE_AT] = [32, 16, 20];
const [LC_SEGMENT_64, LC_CODE_SIGNATURE, LC_BUILD_VERSION] = [0x19, 0x1d, 0x32];

/** Where the load commands of this type are. */
function commandsOf(file: Buffer, type: number): number[] {
  const found: number[] = [];
  for (let [left, at] = [file.readUInt32LE(COUNT_AT), HEADER_SIZE]; left > 0; left--, at += file.readUInt32LE(at + 4)) {
    if (file.readUInt32LE(at) === type) found.push(at);
  }
  return found;
}

/** Installers know only whole versions from macOS 11 on, so 13.4 counts as 14. */
export function leastMacOs(file: Buffer): number {
  const [command] = commandsOf(file, LC_BUILD_VERSION);
  if (command === undefined) throw new Error("the executable doesn't say which macOS it needs");
  return Math.ceil(file.readUInt32LE(command + 12) / 0x10000);
}

/** Bun signs what it builds for arm64 afresh. For x64, which needs no signature, it leaves its own, which no longer fits. */
export function withoutSignature(file: Buffer): Buffer {
  const [command] = commandsOf(file, LC_CODE_SIGNATURE);
  if (command === undefined) return file;
  const [size, end] = [file.readUInt32LE(command + 4), HEADER_SIZE + file.readUInt32LE(COMMANDS_SIZE_AT)];
  const signatureAt = file.readUInt32LE(command + 8);
  // The signature is the end of the file, and so of the last segment.
  const segment = commandsOf(file, LC_SEGMENT_64).at(-1) ?? 0;
  file.writeBigUInt64LE(BigInt(signatureAt) - file.readBigUInt64LE(segment + 40), segment + 48);
  file.copyWithin(command, command + size, end).fill(0, end - size, end);
  file.writeUInt32LE(file.readUInt32LE(COUNT_AT) - 1, COUNT_AT);
  file.writeUInt32LE(end - size - HEADER_SIZE, COMMANDS_SIZE_AT);
  return file.subarray(0, signatureAt);
}
