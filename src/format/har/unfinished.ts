/** How an exported HAR marks a call that its recording stops in. Other tools need to see a failure there. */
export const UNFINISHED = { side: "response", reason: "closed", message: "the recording stops in this call" } as const;
