import { decodeBase64, decodeUtf8, encodeBase64, viewOf } from "../model/bytes.ts";
import { CodeInstancesError } from "../model/errors.ts";
import type { Files } from "../model/files.ts";
import type { Environment } from "../model/processes.ts";
import type { Runtime } from "../model/runtime.ts";

/** Each of these names a file that takes the place of the system's roots for some clients. */
export const BUNDLE_VARIABLES = [
  "SSL_CERT_FILE",
  "REQUESTS_CA_BUNDLE",
  "CURL_CA_BUNDLE",
  "AWS_CA_BUNDLE",
  "GIT_SSL_CAINFO",
  "GRPC_DEFAULT_SSL_ROOTS_FILE_PATH",
  "HTTPLIB2_CA_CERTS",
  "PIP_CERT",
];

/**
 * Each of these names the roots of one tool, which prefers it to the variables above. It is pointed at our bundle only
 * where the user has set it, because it would also win over a file that the tool's own configuration names.
 */
const TOOL_VARIABLES = [
  "CARGO_HTTP_CAINFO",
  "CLOUDSDK_CORE_CUSTOM_CA_CERTS_FILE",
  "CODEX_CA_CERTIFICATE",
  "COMPOSER_CAFILE",
  "CONDA_SSL_VERIFY",
  "HEX_CACERTS_PATH",
  "NIX_SSL_CERT_FILE",
  "NPM_CONFIG_CAFILE",
  "npm_config_cafile",
  // Perl's LWP reads both.
  "PERL_LWP_SSL_CA_FILE",
  "HTTPS_CA_FILE",
];

/** Each of these names a file of roots to add to a runtime's own. */
export const EXTRA_ROOT_VARIABLES = ["NODE_EXTRA_CA_CERTS", "DENO_CERT"];

export const TRUST_VARIABLES = [...BUNDLE_VARIABLES, ...TOOL_VARIABLES, ...EXTRA_ROOT_VARIABLES];

/** Holds the same roots as the system's bundle, in hundreds of files. */
const SYSTEM_FOLDER = "/etc/ssl/certs";

/** PEM text. */
export interface Trust {
  /** The system's roots and the user's own. */
  readonly all: string;
  /** The user's own roots that aren't the system's too. */
  readonly extra: string;
}

export const NO_TRUST: Trust = { all: "", extra: "" };

/** A test runner asks for each test, and going through a system's roots takes longer than all else that a test costs. */
let latest: { readonly sources: string; readonly trust: Trust } | undefined;
/** Several variables often name the system's own bundle. */
let lastParsed: { readonly pem: string; readonly certificates: readonly string[] } | undefined;

/** What the program could trust without us, and the files that the user names. */
export function gatherTrust({ files, network }: Runtime, env: Environment, named: readonly string[]): Trust {
  const inherited = new Set(TRUST_VARIABLES.flatMap((name) => env[name] || []));
  for (const folder of (env.SSL_CERT_DIR ?? "").split(files.delimiter)) {
    if (folder === "" || folder === SYSTEM_FOLDER || files.kindOf(folder) !== "folder") continue;
    for (const path of hashedFilesIn(files, folder)) inherited.add(path);
  }
  const own = [
    ...[...inherited].flatMap((path) => certificatesIfAny(files, path)),
    ...named.flatMap((path) => {
      const certificates = readCertificates(files, path);
      if (certificates.length === 0)
        throw new CodeInstancesError("usage", `${path} holds no whole PEM or DER certificate`);
      return certificates;
    }),
  ];
  const systemRoots = network.systemRoots();
  const sources = `${own.join()};${systemRoots}`;
  if (latest?.sources === sources) return latest.trust;
  const system = new Set(certificatesIn(systemRoots));
  const extra = [...new Set(own)].filter((certificate) => !system.has(certificate));
  latest = { sources, trust: { all: [...extra, ...system].map(toPem).join(""), extra: extra.map(toPem).join("") } };
  return latest.trust;
}

/** The tools' own variables that name a file of roots. One may hold something else, as in `CONDA_SSL_VERIFY=false`. */
export function toolVariablesInUse(files: Files, env: Environment): string[] {
  return TOOL_VARIABLES.filter((name) => certificatesIfAny(files, env[name]).length > 0);
}

/** The roots in a file that a variable names, as PEM text. Empty if there are none. */
export function rootsIn(files: Files, path: string): string {
  return certificatesIfAny(files, path).map(toPem).join("");
}

/** The same for a file or a folder of roots that a client names. */
export function rootsAt(files: Files, path: string): string {
  const paths = files.kindOf(path) === "folder" ? hashedFilesIn(files, path) : [path];
  return paths.map((file) => rootsIn(files, file)).join("");
}

/** OpenSSL reads only the files that are named by their subject's hash. */
function hashedFilesIn(files: Files, folder: string): string[] {
  return files.list(folder).flatMap((name) => (/^[0-9a-f]{8}\.\d+$/.test(name) ? [`${folder}/${name}`] : []));
}

/** Clients pass over a variable that names no file that they can read, so it isn't ours to refuse. */
function certificatesIfAny(files: Files, path: string | undefined): readonly string[] {
  try {
    return path && files.kindOf(path) === "file" ? readCertificates(files, path) : [];
  } catch {
    return [];
  }
}

function readCertificates(files: Files, path: string): readonly string[] {
  const bytes = files.read(path);
  const isDer = bytes[0] === 0x30 && bytes[1] === 0x82;
  // Dropping the zero bytes reads the UTF-16 that PowerShell saves.
  return isDer ? [encodeBase64(bytes)] : certificatesIn(decodeUtf8(bytes).replaceAll("\0", ""));
}

/** Each certificate's base64, without white space. */
function certificatesIn(pem: string): readonly string[] {
  if (lastParsed?.pem === pem) return lastParsed.certificates;
  const blocks = pem.matchAll(/-----BEGIN (?:X509 )?CERTIFICATE-----([\sA-Z0-9+/=]+)-----END/gi);
  lastParsed = {
    pem,
    certificates: Array.from(blocks, ([, base64 = ""]) => base64.replace(/\s+/g, "")).filter(isWhole),
  };
  return lastParsed.certificates;
}

/** At a certificate that is cut short, Node stops reading a bundle and Java refuses it. */
function isWhole(base64: string): boolean {
  if (!/^M[A-Z0-9+/]{7,}={0,2}$/i.test(base64) || base64.length % 4 !== 0) return false;
  const head = viewOf(decodeBase64(base64.slice(0, 8)));
  const size = head.getUint16(0) === 0x3081 ? 3 + head.getUint8(2) : 4 + head.getUint16(2);
  return size === Math.floor(((base64.length - Number(base64.endsWith("=")) - Number(base64.endsWith("=="))) * 3) / 4);
}

function toPem(base64: string): string {
  return `-----BEGIN CERTIFICATE-----\n${base64.replace(/.{1,64}/g, "$&\n")}-----END CERTIFICATE-----\n`;
}
