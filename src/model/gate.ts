// The gate is the helper that the kernel tells of each connection: see docs/gate.md.

/** Whether a run was under the gate. If not, a connection that went round the proxy can't have been seen. */
export type Gating =
  | { readonly gated: true; readonly notGatedBecause?: undefined }
  | { readonly gated: false; readonly notGatedBecause: string };

export type GateSupport =
  | { readonly obstacle: string }
  /** `losesPrivileges`: under it, programs such as `sudo` don't work. */
  | { readonly obstacle?: undefined; readonly losesPrivileges: boolean };

/** What the gate is told as it starts a program. */
export interface GateWiring {
  /** If so, processes that outlive the session keep their network, and the gate removes `folder` after the last. */
  readonly recording: boolean;
  /** Whether it tells the proxy of each program that is started. Never while recording, which that would slow down. */
  readonly reportsCommands: boolean;
  readonly proxyPort: number;
  readonly authorization: string;
  readonly folder: string;
}

export interface RunningGate {
  /** Every process of the run descends from this one, even those that have lost their parent. */
  readonly pid: number;
  /** Whether processes of the run were left when the program ended. */
  readonly isOutlived: boolean;
  /** Tells the gate that the session is over. */
  release(): void;
}

export function describeBlindSpot(notGatedBecause: string): string {
  return `connections that go round the proxy can't be seen: ${notGatedBecause}`;
}
