import cluster from "node:cluster";

if (process.env.WORKERS && cluster.isPrimary) {
  let listening = 0;
  cluster.on("listening", () => ++listening === 2 && console.log("all listening"));
  for (let count = 0; count < 2; count++) cluster.fork();
} else {
  const { default: express } = await import("express");
  const { work } = await import("./clients.mjs");
  const { AFTERWARDS, fail } = await import("./routes.mjs");
  const started = crypto.randomUUID();
  express()
    .use(express.json())
    .post("/work", async ({ body, ip }, response) => response.json({ ...(await work(body.tag)), started, ip }))
    .get("/fail/:tag", ({ params }) => fail(params.tag))
    .get("/missing", (_request, _response, next) => next(Object.assign(new Error("not here"), { status: 404 })))
    .get("/afterwards/:kind/:tag", ({ params }, response) => {
      response.status(202).end();
      AFTERWARDS[params.kind](params.tag);
    })
    .use((error, _request, response, _next) => response.status(error.status ?? 500).send("sorry"))
    .listen(Number(process.env.PORT), "127.0.0.1", function () {
      console.log(`listening on ${this.address().port}`);
    });
}
