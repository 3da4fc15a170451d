import { expect } from "bun:test";
import { Client } from "@modelcontextprotocol/client";
import { StdioClientTransport } from "@modelcontextprotocol/client/stdio";
import { cleanUpLater } from "./cleanup.ts";
import { cleanEnvironment } from "./environment.ts";
import type { CliOptions, Workspace } from "./workspace.ts";

/** The official client, on `codeinstances mcp`. `protocol` is `legacy` for the handshake of 2025, or a later version. */
export async function mcpClient(
  workspace: Workspace,
  args: string[],
  options: CliOptions & { protocol?: string } = {},
) {
  const { protocol = "legacy", wrap = (command) => [...command] } = options;
  const [command, ...words] = wrap([...workspace.runtime.command, "mcp", ...args]);
  const env = cleanEnvironment({ HOME: workspace.folder, TMPDIR: workspace.path("tmp"), ...options.env });
  const mode = protocol === "legacy" ? protocol : { pin: protocol };
  const client = new Client({ name: "test", version: "1" }, { versionNegotiation: { mode } });
  /** Such as a line on stdout that isn't a message. */
  const errors = [];
  client.onerror = (error) => errors.push(error);
  cleanUpLater(() => client.close());
  await client.connect(new StdioClientTransport({ command, args: words, env, cwd: workspace.folder }));

  async function call(name: string, given = {}, isRefused = false) {
    const { content, isError = false } = await client.callTool({ name, arguments: given });
    const texts = content.map(({ text }) => text);
    expect(isError, texts.join("\n")).toBe(isRefused);
    expect(Buffer.byteLength(texts.join(""))).toBeLessThan(8500);
    expect(errors).toEqual([]);
    return texts;
  }
  return {
    client,
    call,
    ask: async (name: string, given = {}) => (await call(name, given)).join("\n"),
    refusal: async (name: string, given = {}) => (await call(name, given, true)).join("\n"),
    toolNames: async () => (await client.listTools()).tools.map(({ name }) => name),
  };
}
