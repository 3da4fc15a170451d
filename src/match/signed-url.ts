import { parseUrlencoded } from "../wire/urlencoded.ts";

interface Scheme {
  /** Fields that are all there when this scheme is in use, so that a plain `expires` or `se` still counts. */
  readonly marks: readonly string[];
  readonly signing: RegExp;
}

const SCHEMES: readonly Scheme[] = [
  {
    marks: ["x-amz-signature"],
    signing: /^(?:x-amz-(?:algorithm|credential|date|expires|security-token|signature|signedheaders)|policy)$/,
  },
  {
    marks: ["x-goog-signature"],
    signing: /^(?:x-goog-(?:algorithm|credential|date|expires|signature|signedheaders)|policy)$/,
  },
  {
    marks: ["signature", "awsaccesskeyid"],
    signing: /^(?:signature|awsaccesskeyid|expires|timestamp|policy|securitytoken|x-amz-security-token)$/,
  },
  { marks: ["signature", "googleaccessid"], signing: /^(?:signature|googleaccessid|expires|policy)$/ },
  // CloudFront.
  { marks: ["signature", "key-pair-id"], signing: /^(?:signature|key-pair-id|expires|policy)$/ },
  // Azure's shared access signatures.
  { marks: ["sig", "sv"], signing: /^(?:sig|sv|st|se|skoid|sktid|skt|ske|sks|skv)$/ },
];

/** Leaves out the fields that change when a request is signed again. */
export function withoutSigning<T>(fields: readonly T[], nameOf: (field: T) => string): readonly T[] {
  const names = fields.map((field) => nameOf(field).toLowerCase());
  const scheme = SCHEMES.find(({ marks }) => marks.every((mark) => names.includes(mark)));
  return scheme ? fields.filter((_, index) => !scheme.signing.test(names[index] ?? "")) : fields;
}

/** For a value that is one signed URL and nothing else, such as an image's address. Other text stays as it is. */
export function unsignedUrl(text: string): string {
  const [, location, query] = /^(https?:\/\/[^\s?#]+\?)([^\s#]+)$/.exec(text) ?? [];
  if (query === undefined) return text;
  return location + withoutSigning(query.split("&"), (pair) => parseUrlencoded(pair)[0]?.[0] ?? "").join("&");
}
