const MAX_NESTING = 32;
export const MAX_VALUES = 2 ** 20;

/** For the type bytes 0xc0 to 0xdf: how many bytes of number or length follow. -1 is an extension, or unused. */
// biome-ignore format: sixteen type bytes a row
const WIDTHS: readonly number[] = [
  0, -1, 0, 0, 1, 2, 4, -1, -1, -1, 4, 8, 1, 2, 4, 8,
  1, 2, 4, 8, -1, -1, -1, -1, -1, 1, 2, 4, 2, 4, 2, 4,
];

/**
 * Whether the bytes are exactly one value, without extension types and within the limits. msgpackr can't be told to
 * refuse its extensions (records, references, regular expressions), so nothing reaches it without passing here.
 */
export function isPlainMsgpack(bytes: Uint8Array): boolean {
  const owedOutside: number[] = [];
  let owed = 1;
  let values = 1;
  let at = 0;
  while (owed > 0) {
    const type = bytes[at++];
    if (type === undefined) return false;
    let children = 0;
    if (type >= 0xc0 && type < 0xe0) {
      const width = WIDTHS[type - 0xc0] ?? -1;
      if (width < 0) return false;
      let length = 0;
      for (const end = at + width; at < end; at++) length = length * 256 + (bytes[at] ?? 0);
      if (type >= 0xdc) children = type >= 0xde ? length * 2 : length;
      else if (type <= 0xc6 || type >= 0xd9) at += length;
    } else if (type >= 0xa0 && type < 0xc0) at += type & 0x1f;
    else if (type >= 0x80 && type < 0xa0) children = type < 0x90 ? (type & 0x0f) * 2 : type & 0x0f;

    owed--;
    if (children > 0) {
      values += children;
      if (owedOutside.push(owed) > MAX_NESTING || values > MAX_VALUES) return false;
      owed = children;
    }
    while (owed === 0 && owedOutside.length > 0) owed = owedOutside.pop() ?? 0;
  }
  return at === bytes.length;
}
