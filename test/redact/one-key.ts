import { logged, redactorOf } from "./logged.ts";

export const KEY = "live-4f9a8b7c6d5e";
export const PLACEHOLDER = "REDACTED_API_KEY_";
export const fresh = (patterns = []) => logged(redactorOf({ API_KEY: KEY }, patterns));
