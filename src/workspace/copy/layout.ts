import type { Held } from "../../model/disk.ts";
import type { KeptTree } from "./kept-trees.ts";

/** A path at which the program must find a tree. The first of each tree is the one that it mostly uses. */
export interface Spot {
  readonly tree: KeptTree;
  readonly path: string;
}

/** Where the copies of the trees are, and how the program gets to see them. */
export interface Layout {
  /** Where a tree's copy is to be written. Nothing is there yet. */
  copyOf(tree: KeptTree): string;
  /** The path that the program must use for a recorded one. */
  inside(path: string): string;
  /** Where we find what the program finds there. */
  outside(path: string): string;
  /** Shows something large of today's disk at `target` in a copy, without copying it. `today` is its tree's. */
  lend(today: string, source: string, target: string): void;
  /** Keeps the program's writes from a file or folder outside the trees, where the system allows. */
  shield(path: string): void;
  /** The path by which the program can read a folder of today's disk that a copy may cover. */
  expose(folder: string): string;
  /** Call once the copies are written. Gives the steps of the program's enclosure. */
  finish(directory: string): string[];
  /** What to tell the user of it. */
  readonly caveat?: string | undefined;
  /** To release afterwards, in this order. */
  readonly held: readonly Held[];
}
