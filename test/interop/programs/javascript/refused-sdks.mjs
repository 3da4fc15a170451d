// Usage: refused-sdks.mjs ORIGIN. Makes calls with AWS's and Ollama's SDKs, and prints what each shows of its error.
import { BedrockRuntime } from "@aws-sdk/client-bedrock-runtime";
import { DynamoDB } from "@aws-sdk/client-dynamodb";
import { S3 } from "@aws-sdk/client-s3";
import { STS } from "@aws-sdk/client-sts";
import { Ollama } from "ollama";

const [endpoint] = process.argv.slice(2);
const aws = { endpoint, region: "us-east-1", credentials: { accessKeyId: "AKIDMADEUP", secretAccessKey: "made-up" } };
const ollama = new Ollama({ host: endpoint });
const calls = [
  () => new DynamoDB(aws).listTables({}),
  () => new BedrockRuntime(aws).converse({ modelId: "m", messages: [] }),
  () => new BedrockRuntime(aws).converseStream({ modelId: "m", messages: [] }),
  () => new STS(aws).getCallerIdentity({}),
  () => new S3(aws).listObjectsV2({ Bucket: "bucket", Prefix: "a" }),
  () => ollama.chat({ model: "m", messages: [] }),
  () => ollama.generate({ model: "m", prompt: "hi", stream: true }),
];
for (const call of calls) await call().catch(({ name, message }) => console.log(JSON.stringify([name, message])));
