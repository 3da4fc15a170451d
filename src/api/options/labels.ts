import { OptionError } from "../../model/errors.ts";
import type { OptionType } from "./option.ts";
import { parsedWith, TEXTS } from "./types.ts";

const LABEL = /^([^\s=]{1,64})(?:=(.{0,256}))?$/su;
const MOST_LABELS = 64;

type Label = readonly [name: string, value: string | undefined];

/** Of two with one name, the later counts. Resolves to undefined if there are none. */
export const LABELS: OptionType<readonly string[], Readonly<Record<string, string>> | undefined> = parsedWith(
  TEXTS,
  (texts) => {
    if (texts.length > MOST_LABELS) throw new OptionError("labels", `may be given at most ${MOST_LABELS} times`);
    const labels = texts
      .map((text) => readLabel(text, "labels"))
      .map(([name, value]): [string, string] => {
        if (value === undefined) throw new OptionError("labels", `takes NAME=VALUE, and "${name}" has no value`);
        return [name, value];
      });
    return labels.length > 0 ? Object.fromEntries(labels) : undefined;
  },
);

export const WANTED_LABELS: OptionType<readonly string[], readonly Label[]> = parsedWith(TEXTS, (texts) =>
  texts.map((text) => readLabel(text, "withLabels")),
);

function readLabel(text: string, option: string): Label {
  const [, name, value] = LABEL.exec(text) ?? [];
  // Frames are read as objects, in which this name can't stand.
  if (name !== undefined && name !== "__proto__") return [name, value];
  throw new OptionError(
    option,
    "takes NAME=VALUE, with up to 64 characters and no space in the name, and up to 256 in the value",
  );
}
