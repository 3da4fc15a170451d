import type { Codecs } from "../../model/codecs.ts";
import { CodeInstancesError } from "../../model/errors.ts";
import type { ByteSource } from "../../model/files.ts";
import type { Run } from "../../model/run.ts";
import { shortened } from "../../model/wording.ts";
import { FieldError, parseAt } from "../conversion/json-schemas.ts";
import { jsonTextOf, parseDocument, wholeFile } from "../conversion/json-text.ts";
import { withUnpackingBudget } from "../conversion/unpacking-budget.ts";
import { damage } from "../damage.ts";
import { isMap } from "../frame.ts";
import { canonicalId, canonicalMembers } from "./canonical-id.ts";
import { checkSignature } from "./check-signature.ts";
import { runOf } from "./instance-run.ts";
import { INSTANCE, PROOFS } from "./instance-schema.ts";

const FORMAT = "codeinstances/0";
const NAMES_FORMAT = /"format"\s*:\s*"codeinstances\\?\//;

/** Reads a run that the Go tool kept, and checks its id and signatures. Undefined if the file is something else. */
export async function readJsonInstance(source: ByteSource, codecs: Codecs, name: string): Promise<Run | undefined> {
  if (!/^\s*\{/.test(jsonTextOf(source.read(0, 4096)))) return undefined;
  const text = jsonTextOf(wholeFile(source, name));
  if (!NAMES_FORMAT.test(text)) return undefined;
  const parsed = parseDocument(text, name);
  if ("problem" in parsed) throw damage(name, parsed.problem);
  const [repeated] = parsed.repeated;
  if (repeated !== undefined) throw damage(name, `the member "${shortened(repeated, 60)}" is repeated`);
  const format = isMap(parsed.value) ? parsed.value.format : undefined;
  if (typeof format !== "string") return undefined;
  if (format !== FORMAT) {
    const message = `${name} has the format ${shortened(format, 60)}, and this release reads only ${FORMAT} as JSON`;
    throw new CodeInstancesError("version", message);
  }
  try {
    const { id, signatures: signed } = parseAt("", PROOFS, parsed.value);
    const spelled = canonicalMembers(text);
    if (id !== canonicalId(spelled, codecs, "id")) throw new FieldError("its content doesn't match its id");
    const content = signed.length > 0 ? canonicalId(spelled, codecs, "id", "signatures") : id;
    const signatures = await Promise.all(
      signed.map((saved, index) => checkSignature(saved, `signatures[${index}]`, content)),
    );
    return { id, signatures, ...runOf(parseAt("", INSTANCE, parsed.value), withUnpackingBudget(codecs, name)) };
  } catch (error) {
    throw error instanceof FieldError ? damage(name, error.message) : error;
  }
}
