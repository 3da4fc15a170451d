import { once } from "node:events";
import { writeFileSync } from "node:fs";
import { createServer } from "node:https";
import { join } from "node:path";
import { createServerAuthority } from "../demo/stand-in/authority.mjs";
import { startModelApi } from "../demo/stand-in/model-api.mjs";

const shopPages = {
  "/tickets/1840": { question: "Where is my copy of Emma?" },
  "/tickets/1840/order": { title: "Emma", shipment: { day: "Monday" } },
  "/tickets/1841": { question: "When do I get Middlemarch?" },
  "/tickets/1841/order": { title: "Middlemarch", shipment: null },
  "/tickets/1842": { question: "Has Dracula been sent?" },
  "/tickets/1842/order": { title: "Dracula", shipment: { day: "Tuesday" } },
};

/** Runs `work` while stand-ins for the model and the shop are up. A project file in `folder` leads to them. */
export async function withServers(folder, work) {
  const { certificate, identity } = await createServerAuthority(["model.localhost", "shop.localhost"]);
  const model = await startModelApi({ identity });
  const shop = createServer(identity, ({ url }, response) => {
    response.writeHead(url in shopPages ? 200 : 404, { "Content-Type": "application/json" });
    response.end(JSON.stringify(shopPages[url]));
  });
  await once(shop.listen(0, "127.0.0.1"), "listening");

  const resolve = [`model.localhost=127.0.0.1:${model.port}`, `shop.localhost=127.0.0.1:${shop.address().port}`];
  const flags = { resolve, "upstream-ca": "stand-in.pem" };
  writeFileSync(join(folder, "stand-in.pem"), certificate);
  writeFileSync(join(folder, "codeinstances.json"), JSON.stringify({ record: flags, fork: flags }));
  try {
    await work();
  } finally {
    shop.close();
    await model.stop();
  }
}
