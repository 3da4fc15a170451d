import { javaTrustStore } from "./java-trust-store.ts";
import type { Wiring, WiringContext } from "./wiring.ts";

/**
 * Java ignores the usual variables and sends no proxy credential, so it needs the port that asks for none. It prints
 * these options as it starts, which the gate spares it: that catches its connections, and gives it the store itself.
 */
export async function java({ proxy, trust, folder, leftToGate }: WiringContext): Promise<Wiring> {
  if (!leftToGate && proxy.openPort === undefined) return {};
  const store = folder.write("trust.jks", await javaTrustStore(proxy.certificate + trust.all));
  if (leftToGate) return {};
  const options = [
    ...["http", "https"].map((scheme) => `-D${scheme}.proxyHost=127.0.0.1 -D${scheme}.proxyPort=${proxy.openPort}`),
    // Any other value leaves loopback out.
    "-Dhttp.nonProxyHosts=",
    `-Djavax.net.ssl.trustStore=${quoted(store)}`,
  ];
  return { prepend: { JAVA_TOOL_OPTIONS: { value: options.join(" "), separator: " " } } };
}

/** The JVM knows both kinds of quotes, and no escapes. Build tools that split the variable know neither. */
function quoted(path: string): string {
  return /[\s'"]/.test(path) ? `'${path.replaceAll("'", `'"'"'`)}'` : path;
}
