/**
 * What a stream would make of a piece. Empty for what it would refuse.
 * @param {unknown} piece
 * @param {unknown} [encoding]
 * @returns {Buffer}
 */
function bytesOf(piece, encoding) {
  if (typeof piece === "string") {
    return Buffer.from(piece, typeof encoding === "string" && Buffer.isEncoding(encoding) ? encoding : "utf8");
  }
  if (ArrayBuffer.isView(piece)) return Buffer.from(piece.buffer, piece.byteOffset, piece.byteLength);
  return piece instanceof ArrayBuffer ? Buffer.from(piece) : Buffer.alloc(0);
}

module.exports = { bytesOf };
