import { decodeUtf8, encodeBase64, encodeUtf8 } from "../model/bytes.ts";
import { joinPath } from "../model/paths.ts";
import type { Runtime } from "../model/runtime.ts";
import type { PageData } from "./page-data.ts";

const IMPORT = /^import [^;]* from "(?:\.\/)?([\w./-]+\.js)";\n/gm;
const STYLE_SHEETS = ["theme.css", "layout.css", "content.css", "narrow.css"];

/** One file that needs nothing else. The run is in it only as JSON, which the script turns into text nodes. */
export async function pageHtml(data: PageData, { files, viewer }: Runtime): Promise<string> {
  // A browser hashes what it has parsed, and parsing turns CRLF into LF.
  const read = (name: string): string => decodeUtf8(files.read(joinPath(viewer, name))).replaceAll("\r\n", "\n");
  const [script, style] = [linked("main.js", read, new Set()), STYLE_SHEETS.map(read).join("")];
  const policy = [
    "default-src 'none'",
    `script-src ${await hashSource(script)}`,
    `style-src ${await hashSource(style)}`,
    "base-uri 'none'",
    "form-action 'none'",
    "require-trusted-types-for 'script'",
  ];
  return `<!doctype html>
<html lang="en">
<meta charset="utf-8">
<meta http-equiv="Content-Security-Policy" content="${policy.join("; ")}">
<meta name="viewport" content="width=device-width, initial-scale=1">
<title>CodeInstances</title>
<style>${style}</style>
<body>
<noscript>This page needs JavaScript to show the run.</noscript>
<script type="application/json" id="data">${JSON.stringify(data).replaceAll("<", "\\u003c")}</script>
<script type="module">${script}</script>
</html>
`;
}

/**
 * A module after those that it imports. They end up in one scope, so their top-level names must differ. Each is named
 * by its path from the page's folder.
 */
function linked(name: string, read: (name: string) => string, seen: Set<string>): string {
  if (seen.has(name)) return "";
  seen.add(name);
  return read(name).replace(IMPORT, (_, imported: string) => linked(imported, read, seen));
}

async function hashSource(text: string): Promise<string> {
  const digest = await crypto.subtle.digest("SHA-256", Uint8Array.from(encodeUtf8(text)));
  return `'sha256-${encodeBase64(new Uint8Array(digest))}'`;
}
