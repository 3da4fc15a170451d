import { parameterTexts, type Request, sqlOf } from "../request.ts";

/** Such as `$1 = 'milk'`, one for each parameter. */
export function parameterLines(request: Request): string[] {
  return parameterTexts(request).map((text, index) => `$${index + 1} = ${text === null ? "NULL" : `'${text}'`}`);
}

/** The SQL, and below it the parameters. */
export function statementText(request: Request): string {
  return [sqlOf(request), ...parameterLines(request)].join("\n");
}
