import type { CreatedKey } from "../format/signatures/create-key.ts";
import { runtime } from "../runtime/runtime.ts";
import { type Given, optional, resolveArgument, resolveOptions } from "./options/option.ts";
import { PATH, type Path, TEXT } from "./options/types.ts";

export const KEYGEN_OPTIONS = {
  /** Whose key it is, such as `ci@example.com`. By default, the file's name. */
  name: optional(TEXT, { "--name <NAME>": "Whose key it is (default: the file's name)" }),
};

export interface KeygenOptions extends Given<typeof KEYGEN_OPTIONS> {}

/** Writes an Ed25519 key for signing runs to `file`, and its public half to `file.pub`. Neither may exist. */
export async function keygen(file: Path, options: KeygenOptions = {}): Promise<CreatedKey> {
  const { name } = resolveOptions(KEYGEN_OPTIONS, options);
  const path = resolveArgument("the key", PATH, file);
  const { createKey } = await import("../format/signatures/create-key.ts");
  return createKey(runtime.files, path, name);
}
