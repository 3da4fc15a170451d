import { CodeInstancesError } from "../model/errors.ts";

export function damage(name: string, cause: string): CodeInstancesError {
  return new CodeInstancesError("damaged", `${name} is damaged: ${cause}`);
}
