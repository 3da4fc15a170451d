// Copies the bodies of `Request` and `Response` without changing their framing or their pace.
/** @import { BodyWatcher } from "../types.d.ts" */
const { statSync } = require("node:fs");
const { hook } = require("../hook.cjs");

/** A request's body up to this size is read at once, whether or not the program reads it. */
const SMALL_BODY_BYTES = 1024 * 1024;
const WHOLE_READERS = ["arrayBuffer", "blob", "bytes", "clone", "formData", "json", "text"];

/** Taken before the program can replace them. */
const { Request, Response, ReadableStream } = globalThis;

/**
 * A stream that reads from its source only when it is read itself, and so passes on back-pressure and cancelling.
 * @param {ReadableStream} source
 * @param {BodyWatcher} watcher
 * @param {<T>(work: () => T) => T} [inContext]
 * @returns {ReadableStream}
 */
function tap(source, watcher, inContext = (work) => work()) {
  /** @type {ReadableStreamDefaultReader | undefined} */
  let reader;
  let isCancelled = false;
  /** @type {UnderlyingDefaultSource} */
  const passing = {
    pull: (controller) =>
      inContext(() => {
        reader ??= source.getReader();
        return reader.read();
      }).then(
        ({ done, value }) => {
          if (isCancelled) return;
          if (done) watcher.onEnd();
          else watcher.onPiece(value);
          if (done) controller.close();
          else controller.enqueue(value);
        },
        (error) => {
          watcher.onBroken?.(error);
          controller.error(error);
        },
      ),
    cancel(reason) {
      isCancelled = true;
      const cancelling = inContext(() => (reader ?? source).cancel(reason));
      watcher.onBroken?.();
      return cancelling;
    },
  };
  return new ReadableStream(passing, { highWaterMark: 0 });
}

/**
 * @param {Request} request
 * @param {BodyWatcher} watcher
 * @returns {void}
 */
function watchRequestBody(request, watcher) {
  const [declared, framing] = ["content-length", "transfer-encoding"].map((name) => request.headers.get(name));
  const isBodiless = declared === null && framing === null && /^(?:GET|HEAD|DELETE|OPTIONS)$/.test(request.method);
  if (isBodiless || declared === "0") return watcher.onEnd();
  let isWatched = false;
  const copyWhole = () => {
    if (isWatched) return;
    isWatched = true;
    /** @type {(bytes: ArrayBuffer) => void} */
    const keep = (bytes) => {
      watcher.onPiece(bytes);
      watcher.onEnd();
    };
    // If the client breaks off, the program's own reader is told.
    Request.prototype.clone
      .call(request)
      .arrayBuffer()
      .then(keep, () => {});
  };
  if (declared !== null && Number(declared) <= SMALL_BODY_BYTES) return copyWhole();

  // Reading ahead would hold a long upload in memory, so this one is copied only as the program reads it.
  for (const name of WHOLE_READERS) {
    hook(request, name, (call) => {
      if (!request.bodyUsed && !tapped?.locked) copyWhole();
      return call();
    });
  }
  /** @type {ReadableStream | null | undefined} */
  let tapped;
  Object.defineProperty(request, "body", {
    configurable: true,
    get() {
      const body = Reflect.get(Object.getPrototypeOf(request), "body", request);
      if (isWatched || !body) return body;
      tapped ??= tap(body, watcher);
      return tapped;
    },
  });
}

/**
 * Neither runtime says in public whether a body is a stream, and sends only one that isn't with its length.
 * @param {Response} response
 * @returns {"bytes" | "file" | "stream" | "out-of-reach"}
 */
function kindOfBody(response) {
  if (typeof Bun === "undefined") {
    const body = denoBodyOf(response);
    return body?.streamOrStatic instanceof ReadableStream && body.source === null ? "stream" : "bytes";
  }
  const shown = Reflect.get(Bun, "inspect")(response);
  if (/^ {2}\[?(?:Blob|File)\b/m.test(shown)) return "bytes";
  const [isReference, path] = /^ {2}(?:File|S3)Ref(?: \("(.*)"\))?/m.exec(shown) ?? [];
  if (!isReference) return response.body ? "stream" : "bytes";
  // Reading a pipe would use it up.
  return path && isReference.includes("File") && statSync(path, { throwIfNoEntry: false })?.isFile()
    ? "file"
    : "out-of-reach";
}

/**
 * @param {Response} response
 * @returns {{ streamOrStatic: unknown, source: unknown } | null | undefined}
 */
function denoBodyOf(response) {
  const inner = Object.getOwnPropertySymbols(response).find(({ description }) => description === "response");
  return inner && Reflect.get(response, inner)?.body;
}

/**
 * @param {Response} response
 * @param {ReadableStream} stream
 * @returns {Response} One that sends `stream` and is otherwise the same.
 */
function withBody(response, stream) {
  // Deno remembers there that `fetch` has decoded the body, and then leaves out the headers that no longer hold.
  const body = typeof Bun === "undefined" && denoBodyOf(response);
  if (!body) return new Response(stream, response);
  body.streamOrStatic = stream;
  return response;
}

module.exports = { kindOfBody, tap, watchRequestBody, withBody };
