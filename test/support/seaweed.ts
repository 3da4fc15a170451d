import { rmSync, writeFileSync } from "node:fs";
import { join } from "node:path";
import { CreateBucketCommand, PutObjectCommand, paginateListObjectsV2, S3Client } from "@aws-sdk/client-s3";
import { cleanUpLater, temporaryFolder } from "./cleanup.ts";
import { Running } from "./running.ts";
import { until } from "./split.ts";
import { toolchain } from "./toolchains.ts";

export const BUCKET = "bucket";
const KEY = { accessKeyId: "made-up-key-id", secretAccessKey: "made-up-secret-0123456789" };
const HOUR_MS = 3_600_000;
const PORTS = ["master.port", "volume.port", "filer.port", "s3.port"].flatMap((name) => [name, `${name}.grpc`]);

let started = 0;

/** A real, empty SeaweedFS with one bucket. Its ports are below those that the system hands out. Needs `weed`. */
export async function startSeaweed() {
  const [folder, firstPort] = [temporaryFolder(), 10_000 + (process.pid % 200) * 100 + (started++ % 10) * 10];
  const endpoint = `http://localhost:${firstPort + PORTS.indexOf("s3.port")}`;
  const credentials = [{ accessKey: KEY.accessKeyId, secretKey: KEY.secretAccessKey }];
  const identities = [{ name: "team", credentials, actions: ["Admin", "Read", "Write", "List"] }];
  writeFileSync(join(folder, "s3.json"), JSON.stringify({ identities }));
  const flags = [
    ...PORTS.map((name, index) => `-${name}=${firstPort + index}`),
    ...["-ip=127.0.0.1", "-ip.bind=127.0.0.1", "-dir=.", "-s3", "-s3.config=s3.json", "-s3.port.iceberg=0"],
    ...["-master.telemetry=false", "-master.volumeSizeLimitMB=1024", "-volume.max=50", "-volume.minFreeSpace=0"],
    ...["-master.peers=none", "-filer.localSocket=filer.sock", "-s3.localSocket=s3.sock"],
  ];
  const client = new S3Client({
    endpoint,
    region: "us-east-1",
    forcePathStyle: true,
    credentials: KEY,
    maxAttempts: 1,
  });
  const put = (Key: string, Body: string | Uint8Array) =>
    client.send(new PutObjectCommand({ Bucket: BUCKET, Key, Body }));
  let server: Running;

  /** Also after `kill`, with what it held. */
  async function start() {
    server = new Running([toolchain("weed"), "server", ...flags], {
      cwd: folder,
      env: { HOME: folder },
      patience: HOUR_MS,
    });
    const isReady = async () => {
      await client.send(new CreateBucketCommand({ Bucket: BUCKET })).catch(() => {});
      return put("ready", new Uint8Array(100_000)).catch(() => false);
    };
    await until(isReady, "SeaweedFS starts");
    // Its second write waits until the master has been up for 15 s, which no test should take for a slow store.
    await until(isReady, "SeaweedFS has its volumes");
  }

  async function kill() {
    server.kill("SIGKILL");
    await server.finished;
  }

  async function keys(Prefix: string) {
    const found: string[] = [];
    for await (const page of paginateListObjectsV2({ client }, { Bucket: BUCKET, Prefix }))
      found.push(...(page.Contents ?? []).map(({ Key }) => Key));
    return found;
  }

  // It makes these whatever TMPDIR says, and leaves them behind when it is killed.
  const sockets = PORTS.map((name, index) => `/tmp/seaweedfs-${name.split(".")[0]}-grpc-${firstPort + index}.sock`);
  cleanUpLater(() => sockets.map((path) => rmSync(path, { force: true })));
  await start();
  cleanUpLater(() => client.destroy());
  const env = {
    AWS_ENDPOINT_URL: endpoint,
    AWS_ACCESS_KEY_ID: KEY.accessKeyId,
    AWS_SECRET_ACCESS_KEY: KEY.secretAccessKey,
    AWS_EC2_METADATA_DISABLED: "true",
  };
  return { endpoint, env, client, put, keys, start, kill };
}
