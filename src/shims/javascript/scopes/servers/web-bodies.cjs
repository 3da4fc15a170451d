// Copies the bodies of `Request` and `Response` without changing their framing or their pace.
/** @import { BodyWatcher } from "../types.d.ts" */
const { statSync } = require("node:fs");
const { hook } = require("../../hook.cjs");

/** A request's body up to this size is read at once, whether or not the program reads it. */
const SMALL_BODY_BYTES = 1024 * 1024;
const WHOLE_READERS = ["arrayBuffer", "blob", "bytes", "clone", "formData", "json", "text"];

const DECODED = /^(?:(?:x-)?gzip|deflate|br|zstd)$/i;
/** @type {WeakSet<Response>} Those that Bun's `fetch` was told to leave as they came. */
const undecoded = new WeakSet();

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
    /** @type {(bytes: unknown) => void} */
    const keep = (bytes) => {
      watcher.onPiece(bytes);
      watcher.onEnd();
    };
    // If the client breaks off, the program's own reader is told.
    copyOfBody(request).then(keep, () => {});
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
 * @param {Request} request
 * @returns {Promise<unknown>}
 */
async function copyOfBody(request) {
  // Cloning the request itself would look at its signal, after which Deno prints a warning.
  if (typeof Bun === "undefined") return denoBodyOf(request)?.clone().consume();
  return Request.prototype.clone.call(request).arrayBuffer();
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
  const kind = kindInBun(response);
  if (kind !== "stream" || response.headers.has("content-type") || response.body?.locked) return kind;
  // Bun takes the type from the text behind a stream, as when Hono has copied a response. Cloning uncovers that text.
  const twin = response.clone();
  if (kindInBun(twin) === "stream") twin.body?.cancel().catch(() => {});
  return kindInBun(response);
}

/** @type {typeof kindOfBody} */
function kindInBun(response) {
  const shown = Reflect.get(Bun, "inspect")(response);
  if (/^ {2}\[?(?:Blob|File)\b/m.test(shown)) return "bytes";
  const [reference, path] = /^ {2}(?:File|S3)Ref(?: \("(.*)"\))?/m.exec(shown) ?? [];
  if (!reference) return response.body ? "stream" : "bytes";
  // Reading a pipe would use it up.
  const isFile = path && reference.includes("File") && statSync(path, { throwIfNoEntry: false })?.isFile();
  return isFile ? "file" : "out-of-reach";
}

/**
 * @param {Request | Response} message
 * @returns {{ streamOrStatic: unknown, source: unknown, clone(): { consume(): unknown } } | null | undefined}
 */
function denoBodyOf(message) {
  const inner = Object.getOwnPropertySymbols(message).find(({ description = "" }) =>
    /^re(?:quest|sponse)$/.test(description),
  );
  return inner && Reflect.get(message, inner)?.body;
}

/**
 * @param {Response} response
 * @param {ReadableStream} stream
 * @returns {Response} One that sends `stream` and is otherwise the same.
 */
function withBody(response, stream) {
  const body = typeof Bun === "undefined" && denoBodyOf(response);
  if (body) {
    body.streamOrStatic = stream;
    return response;
  }
  const copy = new Response(stream, response);
  // The server knows a response that `fetch` has decoded, and leaves out the headers that no longer hold. It won't know the copy.
  if (response.url && !undecoded.has(response) && DECODED.test(response.headers.get("content-encoding") ?? "")) {
    for (const name of ["content-encoding", "content-length"]) copy.headers.delete(name);
  }
  return copy;
}

/** @returns {void} */
function watchBunDecoding() {
  hook(globalThis, "fetch", (call, [, options]) => {
    const fetching = /** @type {Promise<Response>} */ (call());
    if (Object(options).decompress !== false) return fetching;
    return fetching.then((response) => {
      undecoded.add(response);
      return response;
    });
  });
}

module.exports = { kindOfBody, tap, watchBunDecoding, watchRequestBody, withBody };
