interface Link<Item> {
  readonly item: Item;
  next?: Link<Item> | undefined;
}

/** First in, first out. An array won't do for a long pipeline, since `shift` moves all the other items of a large one. */
export class Queue<Item> {
  #first: Link<Item> | undefined;
  #last: Link<Item> | undefined;

  get first(): Item | undefined {
    return this.#first?.item;
  }

  push(item: Item): void {
    const link = { item };
    if (this.#first && this.#last) this.#last.next = link;
    else this.#first = link;
    this.#last = link;
  }

  shift(): Item | undefined {
    const link = this.#first;
    this.#first = link?.next;
    if (!this.#first) this.#last = undefined;
    return link?.item;
  }

  /** Takes the items out one by one, until there are none. */
  *drain(): Generator<Item> {
    for (let item = this.shift(); item !== undefined; item = this.shift()) yield item;
  }
}
