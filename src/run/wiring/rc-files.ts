import type { Files } from "../../model/files.ts";
import { BUNDLE_FILE } from "./proxy-variables.ts";
import type { Wiring, WiringContext } from "./wiring.ts";

// These tools prefer their own settings file to any variable, so they get a copy of it in which our lines come last.

export async function wget({ inherited, proxy, files, folder }: WiringContext): Promise<Wiring> {
  const { username, password } = new URL(proxy.url);
  const lines = [
    await firstText(files, [inherited.WGETRC ?? inside(inherited.HOME, ".wgetrc")]),
    `ca_certificate = ${folder.path}/${BUNDLE_FILE}`,
    "use_proxy = on",
    `http_proxy = ${proxy.url}`,
    `https_proxy = ${proxy.url}`,
    "no_proxy =",
    `proxy_user = ${username}`,
    `proxy_password = ${password}`,
  ];
  return { set: { WGETRC: folder.write("wgetrc", `${lines.join("\n")}\n`) } };
}

export async function curl({
  inherited: { CURL_HOME, XDG_CONFIG_HOME, HOME },
  files,
  folder,
  leftToGate,
}: WiringContext): Promise<Wiring> {
  if (leftToGate) return {};
  const places = [
    inside(CURL_HOME, ".curlrc"),
    inside(XDG_CONFIG_HOME, "curlrc"),
    inside(HOME, ".curlrc"),
    inside(HOME, ".config/curlrc"),
  ];
  const own = await firstText(files, places);
  if (!/noproxy/i.test(own)) return {};
  folder.write(".curlrc", `${own}\nnoproxy = ""\n`);
  return { set: { CURL_HOME: folder.path } };
}

function inside(folder: string | undefined, name: string): string | undefined {
  return folder && `${folder}/${name}`;
}

async function firstText(files: Files, paths: readonly (string | undefined)[]): Promise<string> {
  const path = paths.find((candidate) => candidate && files.kindOf(candidate) === "file");
  if (!path) return "";
  // Most users have no such file, and shouldn't wait for the decoder to load.
  const { decodeTextFile } = await import("../../format/text-file.ts");
  return decodeTextFile(files.read(path));
}
