import type { Flag } from "./command.ts";

export const REDACT_FLAG: Flag = {
  name: "redact",
  value: "REGEX",
  repeatable: true,
  help: "Treat what this matches as a secret",
};
