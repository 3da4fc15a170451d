// Credentials in real formats. They are put together as the tests run, so that no scanner takes them for leaks.
import { LETTERS, seeded } from "./planting.ts";

const { text } = seeded(14);

export const random = (length: number) => text(LETTERS, length);
export const hex = (length: number) => text("0123456789abcdef", length);
export const base64 = (bytes: number) => Buffer.from(hex(2 * bytes), "hex").toString("base64");

const encoded = (value) => Buffer.from(JSON.stringify(value)).toString("base64url");
export const jwt = (claims) => `${encoded({ alg: "HS256" })}.${encoded(claims)}.${random(43)}`;

export const issued = {
  github: () => `ghp_${random(36)}`,
  openai: () => `sk-proj-${random(74)}${btoa("OpenAI")}${random(74)}`,
  anthropic: () => `sk-ant-api03-${random(93)}AA`,
  slack: () => `xoxb-1234567890-9876543210-${random(24)}`,
  webhook: () => `https://hooks.slack.com/services/T0123ABCD/B0123ABCD/${random(24)}`,
  gitlab: () => `glpat-${random(20)}`,
  vault: () => `hvs.${random(95)}`,
  sendgrid: () => `SG.${random(22)}.${random(43)}`,
};
