import { fileURLToPath } from "node:url";

export { resolve as absolutePath } from "node:path";

export function pathOf(url: URL): string {
  return fileURLToPath(url);
}
