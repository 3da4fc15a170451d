import { holdsPlaceholder } from "../../../model/placeholders.ts";
import { mayWrite } from "../command-table.ts";
import type { Command } from "./command.ts";
import type { Transaction } from "./transaction.ts";

/** A word that may be a credential's placeholder and nothing else, as one that is quoted in a text is not. */
const ONE_TOKEN = /^[>#]?[\w.+/=-]{1,4096}$/;

/** Says why a fork mustn't send a command to the real server. `login` is its connection's latest. */
export function objectionTo(
  command: Command,
  login: Command | undefined,
  transaction: Transaction,
): string | undefined {
  const isWrittenPlaceholder = ({ name, words }: Command): boolean => mayWrite(name) && words.some(isPlaceholder);
  const harm = [...command.context, command].some(isWrittenPlaceholder)
    ? "it would write a placeholder from the recording; fork before the call that gave out that credential, or set its variable"
    : undefined;
  return loginObjection(login) ?? harm ?? transaction.objectionTo(command);
}

export function loginObjection(login: Command | undefined): string | undefined {
  const placeholder = login?.words.find(isPlaceholder);
  return (
    placeholder &&
    `its connection's password is the placeholder ${placeholder}; set its variable, or give the command again if it was there`
  );
}

function isPlaceholder(word: string): boolean {
  return ONE_TOKEN.test(word) && holdsPlaceholder(word);
}
