import { DeleteObjectCommand, GetObjectCommand, ListObjectsV2Command, type S3Client } from "@aws-sdk/client-s3";
import type { ByteSource } from "../../model/files.ts";
import { fileNameOf } from "../../model/paths.ts";
import type { Pieces, StoreFiles } from "../../model/store-files.ts";
import type { Objects, OnBytes, StoredObject } from "../objects.ts";
import { newClient } from "./client.ts";
import { s3Error } from "./errors.ts";
import { type Target, upload } from "./upload.ts";

/** The SDK tries a request again, but not a body that breaks off. */
const MOST_RESUMES = 2;

export class S3Objects implements Objects {
  #client: Promise<S3Client> | undefined;
  readonly #storeFiles: StoreFiles;
  readonly #bucket: string;
  /** Empty, or ends in a slash. */
  readonly #prefix: string;
  readonly #address: string;
  readonly #signal: AbortSignal | undefined;

  constructor(storeFiles: StoreFiles, [bucket = "", ...folders]: readonly string[], signal: AbortSignal | undefined) {
    this.#storeFiles = storeFiles;
    this.#bucket = bucket;
    this.#prefix = folders.map((folder) => `${folder}/`).join("");
    this.#address = `s3://${[bucket, ...folders].join("/")}`;
    this.#signal = signal;
  }

  async *list(prefix: string, after?: string): AsyncGenerator<StoredObject> {
    const asked = { Bucket: this.#bucket, Prefix: this.#prefix + prefix, StartAfter: after && this.#prefix + after };
    let ContinuationToken: string | undefined;
    do {
      const command = new ListObjectsV2Command({ ...asked, ContinuationToken });
      const page = await this.#ask(prefix, (client) => client.send(command));
      for (const { Key = "", LastModified } of page.Contents ?? [])
        yield { key: Key.slice(this.#prefix.length), modifiedAt: () => Number(LastModified) };
      ContinuationToken = page.IsTruncated ? page.NextContinuationToken : undefined;
      if (page.IsTruncated && !ContinuationToken) this.#fail(prefix, new Error("it lists only a part of its objects"));
    } while (ContinuationToken);
  }

  open(key: string, onBytes?: OnBytes): Promise<ByteSource> {
    return this.#storeFiles.cached(fileNameOf(key), () => this.#download(key, onBytes));
  }

  uncache(key: string): void {
    this.#storeFiles.uncache(fileNameOf(key));
  }

  write(key: string, pieces: Pieces, size: number): Promise<void> {
    return this.#ask(key, (client) => upload(client, this.#target(key), pieces, size));
  }

  async remove(key: string): Promise<void> {
    const command = new DeleteObjectCommand(this.#target(key));
    await this.#ask(key, (client) => client.send(command));
    this.uncache(key);
  }

  async *#download(key: string, onBytes: OnBytes | undefined): AsyncGenerator<Uint8Array> {
    let done = 0;
    let first: { readonly ETag?: string; readonly ContentLength?: number } | undefined;
    for (let resumes = 0; ; resumes++) {
      // Two pushes of one encrypted run have other bytes, so the rest must be of the same object.
      const rest = done > 0 && { Range: `bytes=${done}-`, IfMatch: first?.ETag };
      const command = new GetObjectCommand({ ...this.#target(key), ...rest });
      const answer = await this.#ask(key, (client) => client.send(command));
      first ??= answer;
      try {
        for await (const piece of answer.Body as AsyncIterable<Uint8Array>) {
          done += piece.length;
          onBytes?.(done, first.ContentLength);
          yield piece;
        }
        if (done < (first.ContentLength ?? 0)) throw new Error("the download broke off");
        return;
      } catch (error) {
        if (resumes === MOST_RESUMES) this.#fail(key, error);
      }
    }
  }

  #ask<Answer>(key: string, request: (client: S3Client) => Promise<Answer>): Promise<Answer> {
    this.#client ??= newClient(this.#signal);
    return this.#client.then(request).catch((error: unknown) => this.#fail(key, error));
  }

  #target(key: string): Target {
    return { Bucket: this.#bucket, Key: this.#prefix + key };
  }

  #fail(key: string, error: unknown): never {
    this.#signal?.throwIfAborted();
    throw s3Error(this.#address, key, error);
  }
}
