// Makes a session's id and stores it before a signed cookie shows it to be a credential.
import { createHmac, randomUUID } from "node:crypto";
import express from "express";

const store = async (key) => (await fetch(`${process.env.API}/store/${key}`)).text();
express()
  .post("/login", async (_request, response) => {
    const id = randomUUID().replaceAll("-", "");
    await store(id);
    response.cookie("sid", `s:${id}.${createHmac("sha256", "key").update(id).digest("base64url")}`).end();
  })
  .post("/webhook/:secret", async ({ params }, response) => response.send(await store(params.secret)))
  .listen(Number(process.env.PORT), "127.0.0.1", () => console.log(`listening on ${process.env.PORT}`));
