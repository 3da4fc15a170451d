// Mockttp passing everything through, and keeping nothing.
const { writeFileSync } = require("node:fs");
const { Server } = require("node:net");
const [prefix, port, authority, upstreamAuthority] = process.argv.slice(2);
const mockttp = require(require.resolve("mockttp", { paths: [prefix] }));

// It has no setting to listen on loopback alone.
const { listen } = Server.prototype;
Server.prototype.listen = function (number, ...rest) {
  return listen.call(this, number, "127.0.0.1", ...rest);
};

mockttp.generateCACertificate().then(async (https) => {
  writeFileSync(authority, https.cert);
  const server = mockttp.getLocal({ https, recordTraffic: false });
  await server.forAnyRequest().thenPassThrough({ additionalTrustedCAs: [{ certPath: upstreamAuthority }] });
  await server.start(Number(port));
});
