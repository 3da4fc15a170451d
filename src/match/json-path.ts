export type Step = { readonly anyDepth: boolean } & (
  | { readonly kind: "key"; readonly key: string }
  | { readonly kind: "index"; readonly index: number }
  | { readonly kind: "any" }
);

export type JsonPath = readonly Step[];

const STEP = /(\.{0,2})(?:\[(?:(\*?)|(-?\d+)|"((?:[^"\\]|\\.)*)"|'([^']*)'|([a-z_]\w*))\]|(\*|[\p{L}\p{N}_@$-]+))/iuy;

/** Reads `a.b`, `a[0]`, `a[-1]`, `a[*]`, `a.*`, `a["b.c"]` and `..a`, with or without a leading `$`. */
export function parseJsonPath(written: string): JsonPath | undefined {
  const text = written.replace(/^\$(?=[.[])/, "");
  const steps: Step[] = [];
  for (let offset = 0; offset < text.length; offset = STEP.lastIndex) {
    STEP.lastIndex = offset;
    const match = STEP.exec(text);
    if (!match) return undefined;
    const [, dots, star, index, doubleQuoted, singleQuoted, bracketed, name] = match;
    if (name !== undefined && dots === "" && offset > 0) return undefined;
    const anyDepth = dots === "..";
    const key = doubleQuoted?.replace(/\\(.)/g, "$1") ?? singleQuoted ?? bracketed ?? name ?? "";
    if (star !== undefined || name === "*") steps.push({ kind: "any", anyDepth });
    else if (index !== undefined) steps.push({ kind: "index", index: Number(index), anyDepth });
    else steps.push({ kind: "key", key, anyDepth });
  }
  return steps.length > 0 && written !== "$" ? steps : undefined;
}

/** Whether a step leads to this key of an object, or this index of an array with `length` items. */
export function selects(step: Step, place: string | number, length: number): boolean {
  if (step.kind === "any") return true;
  if (step.kind === "key") return step.key === String(place);
  return place === (step.index < 0 ? length + step.index : step.index);
}
