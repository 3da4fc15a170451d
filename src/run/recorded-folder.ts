// Where a recorded command runs again: in the current folder, so that the code in this checkout runs, or in the recorded
// one if what the command needs is only there.
import { decodeUtf8 } from "../model/bytes.ts";
import { readEnvCommand } from "../model/env-command.ts";
import type { StartEvent } from "../model/events.ts";
import type { Files } from "../model/files.ts";
import { fileNameOf, folderOf, joinPath } from "../model/paths.ts";
import type { Runtime } from "../model/runtime.ts";
import { isFile } from "./find-program.ts";

type Command = readonly string[];
/** Whether a folder has something that a command needs. */
type Need = (files: Files, folder: string) => boolean;

/** Neither a flag nor an absolute path. */
const RELATIVE = /^[^-/\0][^\0]*$/;
const PACKAGE_RUNNERS = /^(?:npm|npx|pnpm|pnpx|yarn|bun|bunx|deno|node|turbo)$/;
/** The files in which a tool looks for what to run, in the working folder or one above it. */
const PROJECT_FILES: readonly (readonly [tool: RegExp, names: readonly string[]])[] = [
  [/^(?:uv|poetry|pdm|hatch|rye|pixi|poe)$/, ["pyproject.toml", "pixi.toml"]],
  [/^pipenv$/, ["Pipfile"]],
  [/^go$/, ["go.mod"]],
  [/^cargo$/, ["Cargo.toml"]],
  [/^just$/, ["justfile", "Justfile"]],
  [/^task$/, ["Taskfile.yml", "Taskfile.yaml"]],
  [/^(?:bundle|rake)$/, ["Gemfile", "Rakefile"]],
  [/^mvn$/, ["pom.xml"]],
  [/^gradle$/, ["build.gradle", "build.gradle.kts"]],
];

/** Undefined stands for the current folder. */
export function recordedFolder({ files, processes }: Runtime, { command, directory }: StartEvent): string | undefined {
  const commands = simpleCommands(command);
  // A file that the command names says more than a project's file, which any folder may have.
  for (const needs of [commands.flatMap(namedFiles), commands.flatMap(namedScripts), commands.flatMap(projectFiles)]) {
    if (needs.some((isIn) => isIn(files, processes.directory()))) return undefined;
    if (needs.some((isIn) => isIn(files, directory)) && files.kindOf(directory) === "folder") return directory;
  }
  return undefined;
}

/** The command behind any `env`, or the commands in the script of `sh -c`, roughly split. */
function simpleCommands(whole: Command): Command[] {
  const command = whole.slice(readEnvCommand(whole).programAt);
  const [, flags = "", script] = command;
  if (!/^(?:ba|da|z)?sh$/.test(toolOf(command)) || !/^-[a-z]*c$/.test(flags) || !script) return [command];
  const wordsOf = (line: string): Command => line.replace(/^(?:\s*(?:\w+=\S*|exec)\s)*/, "").match(/[^\s"']+/g) ?? [];
  // What follows `>` is written, and may be in either folder.
  return [command, ...script.split(/[;&|\n]+/).map((line) => wordsOf(line.replace(/>+\s*\S+/g, "")))];
}

function toolOf([program = ""]: Command): string {
  return fileNameOf(program).replace(/\.(?:exe|cmd)$/i, "");
}

/** The words that may be relative paths, and the files of the module after Python's `-m`. */
function namedFiles(command: Command): Need[] {
  const words = command.filter((word, index) => RELATIVE.test(word) && (index > 0 || word.includes("/")));
  const modules = command.flatMap((word, index) => {
    const path = word.replaceAll(".", "/");
    return command[index - 1] === "-m" && /^[\w.]+$/.test(word) ? [`${path}.py`, `${path}/__main__.py`] : [];
  });
  return [...words, ...modules].map(fileHere);
}

/** The script, task or installed program that `npm run` and its kin are asked for. */
function namedScripts(command: Command): Need[] {
  if (!PACKAGE_RUNNERS.test(toolOf(command))) return [];
  // What follows `--` or a script's absolute path is the program's own.
  const end = command.findIndex((word, index) => index > 0 && (word === "--" || word.startsWith("/")));
  const words = command.slice(1, end < 0 ? undefined : end).filter((word) => RELATIVE.test(word));
  const declares: Need = (files, folder) =>
    ["package.json", "deno.json", "deno.jsonc"].some((name) => {
      const scripts = /"(?:scripts|tasks)"\s*:.*/s.exec(textOf(files, joinPath(folder, name)))?.[0] ?? "";
      return words.some((word) => scripts.replace(/"\s+:/g, '":').includes(`${JSON.stringify(word)}:`));
    });
  const programs = words.map((word) => fileHere(`node_modules/.bin/${word}`));
  // As in `npm --prefix app start` and `node .`.
  const packages = words.map((word) => fileHere(`${word}/package.json`));
  return [hereOrAbove(declares), ...programs.map(hereOrAbove), ...packages];
}

function projectFiles(command: Command): Need[] {
  const tool = toolOf(command);
  if (tool === "make") return ["GNUmakefile", "makefile", "Makefile"].map(fileHere);
  // In a workspace, the script is declared further down.
  const names = /^(?:npm|pnpm|yarn|turbo)$/.test(tool)
    ? ["package.json"]
    : PROJECT_FILES.find(([its]) => its.test(tool))?.[1];
  return (names ?? []).map(fileHere).map(hereOrAbove);
}

function fileHere(path: string): Need {
  return (files, folder) => isFile(files, `${folder}/${path}`);
}

function hereOrAbove(isIn: Need): Need {
  const search: Need = (files, folder) =>
    isIn(files, folder) || (folderOf(folder) !== folder && search(files, folderOf(folder)));
  return search;
}

/** Empty for a file that can't be read. */
function textOf(files: Files, path: string): string {
  try {
    return isFile(files, path) ? decodeUtf8(files.read(path)) : "";
  } catch {
    return "";
  }
}
