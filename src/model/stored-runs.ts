export interface PushedRun {
  readonly file: string;
  /** What it is stored under. An unfinished run has no id of its own, and gets one from what its file holds. */
  readonly id: string;
  /** Names it wherever a file is taken. */
  readonly address: string;
  /** False if the store had it already. */
  readonly added: boolean;
  readonly addedSignatures: number;
}

export interface PrunedRun {
  readonly id: string;
  readonly address: string;
  /** For a run whose push was cut short before it was listed, this is when it was stored. */
  readonly startedAt: Date;
}
