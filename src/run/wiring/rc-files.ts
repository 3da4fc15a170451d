import { decodeUtf8 } from "../../model/bytes.ts";
import type { Files } from "../../model/files.ts";
import { BUNDLE_FILE } from "./proxy-variables.ts";
import type { Wiring, WiringContext } from "./wiring.ts";

// These tools prefer their own settings file to any variable, so they get a copy of it in which our lines come last.

export function wget({ inherited, proxy, files, folder }: WiringContext): Wiring {
  const { username, password } = new URL(proxy.url);
  const lines = [
    firstText(files, [inherited.WGETRC ?? inside(inherited.HOME, ".wgetrc")]),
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

export function curl({ inherited: { CURL_HOME, XDG_CONFIG_HOME, HOME }, files, folder }: WiringContext): Wiring {
  const places = [
    inside(CURL_HOME, ".curlrc"),
    inside(XDG_CONFIG_HOME, "curlrc"),
    inside(HOME, ".curlrc"),
    inside(HOME, ".config/curlrc"),
  ];
  const own = firstText(files, places);
  if (!/noproxy/i.test(own)) return {};
  folder.write(".curlrc", `${own}\nnoproxy = ""\n`);
  return { set: { CURL_HOME: folder.path } };
}

function inside(folder: string | undefined, name: string): string | undefined {
  return folder && `${folder}/${name}`;
}

function firstText(files: Files, paths: readonly (string | undefined)[]): string {
  const path = paths.find((candidate) => candidate && files.kindOf(candidate) === "file");
  return path ? decodeUtf8(files.read(path)).replace(/^\uFEFF/, "") : "";
}
