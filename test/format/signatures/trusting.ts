import { parseAllowedSigners } from "../../../src/format/signatures/allowed-signers.ts";
import { parseSshTime } from "../../../src/format/signatures/ssh-time.ts";
import { judgeKey } from "../../../src/format/signatures/trust.ts";
import { ALICE } from "./fixtures.ts";

export const NOW = "20260615120000Z";

export const parsed = (content) => parseAllowedSigners(Buffer.from(content), "allowed");
export const trusts = (content, identity) =>
  judgeKey({ signers: parsed(content).signers, time: parseSshTime(NOW), identity }, ALICE.publicKey).trusted;
