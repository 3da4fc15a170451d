import { spawn } from "node:child_process";
import { once } from "node:events";
import { buffer, text } from "node:stream/consumers";
import { CodeInstancesError } from "../../model/errors.ts";
import { errorCode } from "../error-code.ts";
import { toolEnvironment } from "../process/holder.ts";

/** Within a git hook these name the hook's repository, and not the one that we ask about. */
const NAMES_A_REPOSITORY = /^GIT_(?:DIR|WORK_TREE|COMMON_DIR|INDEX_FILE|OBJECT_DIRECTORY|PREFIX|NAMESPACE)$/;
const ONLY_READING = { GIT_OPTIONAL_LOCKS: "0", GIT_NO_LAZY_FETCH: "1", GIT_NO_REPLACE_OBJECTS: "1", LC_ALL: "C" };

export async function git(folder: string, words: readonly string[], input = ""): Promise<Uint8Array> {
  const inherited = Object.entries(process.env).filter(([name]) => !NAMES_A_REPOSITORY.test(name));
  const settings = ["core.fsmonitor=", "protocol.allow=never"].flatMap((setting) => ["-c", setting]);
  const child = spawn("git", ["-C", folder, ...settings, ...words], {
    env: { ...Object.fromEntries(inherited), PATH: toolEnvironment().PATH, ...ONLY_READING },
  });
  if (child.pid === undefined) {
    const [error] = await once(child, "error");
    throw new CodeInstancesError(
      "start",
      errorCode(error) === "ENOENT" ? "git isn't installed" : "git can't be started",
    );
  }
  child.stdin.on("error", () => {}).end(input);
  const [output, complaint, [code]] = await Promise.all([
    buffer(child.stdout),
    text(child.stderr),
    once(child, "exit"),
  ]);
  if (code === 0) return output;
  throw new CodeInstancesError("file", `git ${words[0]} failed in ${folder}: ${complaint.trim().split("\n")[0]}`);
}
