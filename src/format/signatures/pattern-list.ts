/** OpenSSH's patterns: separated by commas, with `*` and `?`. One that starts with `!` and matches overrules the rest. */
export function matchesPatternList(list: string, text: string): boolean {
  const matching = list.split(",").filter((pattern) => matches(pattern.replace(/^!/, ""), text));
  return matching.length > 0 && !matching.some((pattern) => pattern.startsWith("!"));
}

/** Goes back only to the latest `*`, where a regular expression could take exponential time. */
function matches(pattern: string, text: string): boolean {
  let [inPattern, inText, afterStar, starEnd] = [0, 0, -1, 0];
  while (inText < text.length) {
    if (pattern[inPattern] === "*") [afterStar, starEnd] = [++inPattern, inText];
    else if (pattern[inPattern] === "?" || pattern[inPattern] === text[inText]) {
      inPattern++;
      inText++;
    } else if (afterStar >= 0) [inPattern, inText] = [afterStar, ++starEnd];
    else return false;
  }
  return /^\**$/.test(pattern.slice(inPattern));
}
