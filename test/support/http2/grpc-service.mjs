const text = { serialize: (value) => Buffer.from(value), deserialize: (bytes) => String(bytes) };

function method(name, requestStream, responseStream) {
  return {
    path: `/test.Echo/${name}`,
    requestStream,
    responseStream,
    requestSerialize: text.serialize,
    requestDeserialize: text.deserialize,
    responseSerialize: text.serialize,
    responseDeserialize: text.deserialize,
  };
}

/** Its messages are plain text, so it needs no schema. */
export const service = {
  unary: method("Unary", false, false),
  fail: method("Fail", false, false),
  download: method("Download", false, true),
  upload: method("Upload", true, false),
  chat: method("Chat", true, true),
};
