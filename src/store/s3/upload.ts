// See https://docs.aws.amazon.com/AmazonS3/latest/userguide/qfacts.html for the limits of an upload in parts.
import {
  AbortMultipartUploadCommand,
  type CompletedPart,
  CompleteMultipartUploadCommand,
  CreateMultipartUploadCommand,
  PutObjectCommand,
  type S3Client,
  UploadPartCommand,
} from "@aws-sdk/client-s3";
import type { Pieces } from "../../model/store-files.ts";
import { joined } from "../pieces.ts";

const SMALLEST_PART = 8 * 1024 * 1024;
/** S3 takes 10,000. The rest is room for what encryption adds. */
const MOST_PARTS = 9000;
const ABORTING_MS = 2000;

export interface Target {
  readonly Bucket: string;
  readonly Key: string;
}

/** Holds one part in memory, so that the SDK can sign it and send it again. */
export async function upload(client: S3Client, target: Target, pieces: Pieces, size: number): Promise<void> {
  if (size <= SMALLEST_PART)
    return void (await client.send(new PutObjectCommand({ ...target, Body: await joined(pieces) })));
  const { UploadId } = await client.send(new CreateMultipartUploadCommand(target));
  const begun = { ...target, UploadId };
  try {
    const Parts: CompletedPart[] = [];
    for await (const Body of inParts(pieces, Math.max(SMALLEST_PART, Math.ceil(size / MOST_PARTS)))) {
      const PartNumber = Parts.length + 1;
      const { ETag } = await client.send(new UploadPartCommand({ ...begun, PartNumber, Body }));
      Parts.push({ PartNumber, ETag });
    }
    await client.send(new CompleteMultipartUploadCommand({ ...begun, MultipartUpload: { Parts } }));
  } catch (error) {
    // Parts are no object, but they are paid for until the upload is called off.
    const patience = { abortSignal: AbortSignal.timeout(ABORTING_MS) };
    await client.send(new AbortMultipartUploadCommand(begun), patience).catch(() => {});
    throw error;
  }
}

/** All but the last have the same size, as R2 demands. They share one buffer. */
async function* inParts(pieces: Pieces, partSize: number): AsyncGenerator<Uint8Array> {
  const part = new Uint8Array(partSize);
  let filled = 0;
  for await (const piece of pieces) {
    for (let at = 0; at < piece.length; ) {
      const taken = piece.subarray(at, at + partSize - filled);
      part.set(taken, filled);
      [at, filled] = [at + taken.length, (filled + taken.length) % partSize];
      if (filled === 0) yield part;
    }
  }
  if (filled > 0) yield part.subarray(0, filled);
}
