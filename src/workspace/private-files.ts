import { decodeLatin1, looksBinary } from "../model/bytes.ts";
import { isEnvFile } from "../model/secret-variable.ts";

/** Key stores, and files of logins in whose syntax redaction wouldn't find the password. */
const PRIVATE_NAME =
  /(?:\.(?:p12|pfx|jks|keystore|ppk)|(?:^|\/)(?:\.git-credentials|[._]netrc|\.pgpass|\.pypirc|\.docker\/config\.json|\.aws\/credentials))$/i;
/** Only a file of keys and certificates. A key inside code or settings is redacted where it stands. */
const PEM_FILE = /^(?:\xef\xbb\xbf)?\s*(?:-----BEGIN |Bag Attributes)/;
const PEM_KEY = /-----BEGIN [A-Z\d ]*PRIVATE KEY/;
/** A PEM key in base64, as a kubeconfig and a Secret hold it. */
const KUBERNETES_KEY = /(?:client-key-data|tls\.key)"?: *"?LS0tLS1/;

/** Whether a file is left out whole, since no placeholder could stand in for what it holds. */
export function isPrivate(path: string, bytes: Uint8Array): boolean {
  if (PRIVATE_NAME.test(path)) return true;
  // A key in DER, or a `.env` in UTF-16.
  if ((/\.key$/i.test(path) || isEnvFile(path)) && looksBinary(bytes)) return true;
  if (/config$|\.(?:ya?ml|conf)$/i.test(path) && KUBERNETES_KEY.test(decodeLatin1(bytes.subarray(0, 1 << 20))))
    return true;
  return PEM_FILE.test(decodeLatin1(bytes.subarray(0, 64))) && PEM_KEY.test(decodeLatin1(bytes));
}
