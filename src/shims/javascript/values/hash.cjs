/**
 * 64 bits as letters and digits. It needs no `node:crypto`, and keeps nothing secure.
 * @param {string} text
 * @returns {string}
 */
function hash(text) {
  let high = 0x811c9dc5;
  let low = 0x9e3779b9;
  for (let index = 0; index < text.length; index++) {
    const code = text.charCodeAt(index);
    high = Math.imul(high ^ code, 0x01000193);
    low = Math.imul(low ^ code, 0x85ebca6b);
    low ^= low >>> 15;
  }
  return [low, high].map((half) => (half >>> 0).toString(36).padStart(7, "0")).join("");
}

module.exports = { hash };
