/** Keeps what was used lately, in two generations: when the young one is full, the old one is dropped whole. */
export class BoundedCache<Value> {
  readonly #generationSize: number;
  readonly #sizeOf: (value: Value) => number;
  #young = new Map<number, Value>();
  #old = new Map<number, Value>();
  #youngSize = 0;

  constructor(size: number, sizeOf: (value: Value) => number) {
    this.#generationSize = size / 2;
    this.#sizeOf = sizeOf;
  }

  get(key: number): Value | undefined {
    const young = this.#young.get(key);
    if (young !== undefined) return young;
    const old = this.#old.get(key);
    return old === undefined ? undefined : this.set(key, old);
  }

  set(key: number, value: Value): Value {
    if (this.#youngSize >= this.#generationSize) {
      this.#old = this.#young;
      this.#young = new Map();
      this.#youngSize = 0;
    }
    this.#young.set(key, value);
    this.#youngSize += this.#sizeOf(value);
    return value;
  }
}
