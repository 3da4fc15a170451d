import { CodeInstancesError, messageOf } from "../../model/errors.ts";
import { errorCode } from "../error-code.ts";

const CAUSES: Readonly<Record<string, string>> = {
  EACCES: "permission denied",
  EDQUOT: "the disk quota is used up",
  EEXIST: "part of the path is not a folder",
  EFBIG: "the file is too large",
  EISDIR: "it is a folder",
  ELOOP: "too many symbolic links",
  EMFILE: "too many open files",
  ENAMETOOLONG: "the name is too long",
  ENOENT: "no such file or folder",
  ENOSPC: "no space left on the device",
  ENOTDIR: "part of the path is not a folder",
  EPERM: "permission denied",
  EPIPE: "its reader has gone",
  EROFS: "the file system is read-only",
};

/** Such as "permission denied". */
export function causeOf(error: unknown): string {
  return CAUSES[errorCode(error)] ?? messageOf(error);
}

/** Runs the action, and turns its failure into one line such as "can't read x: permission denied". */
export function onFile<Result>(verb: string, path: string, action: () => Result): Result {
  try {
    return action();
  } catch (error) {
    throw new CodeInstancesError("file", `can't ${verb} ${path}: ${causeOf(error)}`, { cause: error });
  }
}
