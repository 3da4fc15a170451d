import { isLoopback, PLACEHOLDER_ADDRESS } from "../../model/address.ts";

const LOOPBACK_STAND_INS = "127.77";
/** 198.18.0.0/15 is reserved for benchmarks, and so is nobody's. */
const DISTANT_STAND_INS = "198.18";

/** Whether an address is of the kind that `toTell` makes up. */
export function isStandIn(address: string): boolean {
  return [LOOPBACK_STAND_INS, DISTANT_STAND_INS].some((start) => address.startsWith(`${start}.`));
}

/** Remembers which name each address was looked up by, since the kernel tells the gate only the address. */
export class AddressNames {
  /** Null for an address that several names have. A call to it is then named by its `Host` header. */
  readonly #names = new Map<string, string | null>();
  readonly #standIns = new Map<string, string>();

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
    const number = this.#standIns.size + 1;
    const standIn =
      this.#standIns.get(name) ??
      `${isOnLoopback ? LOOPBACK_STAND_INS : DISTANT_STAND_INS}.${(number >> 8) & 255}.${number & 255}`;
    this.#standIns.set(name, standIn);
    this.#names.set(standIn, name);
    return [standIn];
  }
}
