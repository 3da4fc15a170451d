const SECRET_WORD =
  /(?:^|_)(?:(?:API|ACCESS|PRIVATE|SECRET|AUTH)?(?:KEY|TOKEN)|SECRETS?|PASS(?:WORD|WD|PHRASE)?|PGPASSWORD|CREDENTIALS?|AUTH|PAT|DSN)(?:_|\d*$)/;

/** Whether an environment variable's name suggests that it holds a credential. */
export function looksSecret(name: string): boolean {
  return SECRET_WORD.test(name.toUpperCase());
}
