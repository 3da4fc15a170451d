import { isLoopback, PLACEHOLDER_ADDRESS } from "../../model/address.ts";

const MADE_UP_ON_LOOPBACK = "127.77";
/** 198.18.0.0/15 is reserved for benchmarks, and so is nobody's. */
const MADE_UP_ELSEWHERE = "198.18";

/** Whether an address is of the kind that `toTell` makes up. */
export function isMadeUpAddress(address: string): boolean {
  return [MADE_UP_ON_LOOPBACK, MADE_UP_ELSEWHERE].some((start) => address.startsWith(`${start}.`));
}

/** Remembers which name each address was looked up by, since the kernel tells the gate only the address. */
export class AddressNames {
  /** Null for an address that several names have. A call to it is then named by its `Host` header. */
  readonly #names = new Map<string, string | null>();
  readonly #madeUp = new Map<string, string>();

  nameOf(address: string): string | undefined {
    return this.#names.get(address) ?? undefined;
  }

  /** The loopback is left out, since programs also connect to it by no name at all. */
  note(name: string, addresses: readonly string[]): void {
    for (const address of addresses.filter((one) => !isLoopback(one))) {
      this.#names.set(address, this.#names.has(address) && this.#names.get(address) !== name ? null : name);
    }
  }

  /**
   * The addresses to tell a resolver. A name that is on the loopback, or whose address we don't know, gets one of its
   * own in their place, so that a connection to it still says which name was meant.
   */
  toTell(name: string, addresses: readonly string[]): readonly string[] {
    const isOnLoopback = addresses.some(isLoopback);
    if (!isOnLoopback && !addresses.includes(PLACEHOLDER_ADDRESS)) {
      this.note(name, addresses);
      return addresses;
    }
    const number = this.#madeUp.size + 1;
    const address =
      this.#madeUp.get(name) ??
      `${isOnLoopback ? MADE_UP_ON_LOOPBACK : MADE_UP_ELSEWHERE}.${(number >> 8) & 255}.${number & 255}`;
    this.#madeUp.set(name, address);
    this.#names.set(address, name);
    return [address];
  }
}
