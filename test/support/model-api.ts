import { startModelApi } from "../../examples/demo/stand-in/model-api.mjs";
import { testAuthority } from "./authority.ts";
import { cleanUpLater } from "./cleanup.ts";

/** The demo's stand-in for OpenAI's and Anthropic's APIs, under the test authority. */
export async function startModel(host = "127.0.0.1") {
  const model = await startModelApi({ identity: testAuthority.identity, host });
  cleanUpLater(model.stop);
  return model;
}
