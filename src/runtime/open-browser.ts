import { spawn } from "node:child_process";
import process from "node:process";
import { pathToFileURL } from "node:url";
import { requirePermissions } from "./deno-permissions.ts";

/** An opener that hasn't failed by then is taken to be the browser itself. */
const PATIENCE_MS = 1000;

export function openBrowser(path: string): Promise<boolean> {
  const command = opener();
  if (!command) return Promise.resolve(false);
  requirePermissions("opening a browser", ["run"]);
  return new Promise((resolve) => {
    const child = spawn(command, [pathToFileURL(path).href], { detached: true, stdio: "ignore" });
    const timer = setTimeout(() => settle(true), PATIENCE_MS);
    const settle = (opened: boolean): void => {
      clearTimeout(timer);
      // Deno throws for a child that never started.
      if (child.pid !== undefined) child.unref();
      resolve(opened);
    };
    child.on("error", () => settle(false));
    // Explorer exits 1 when it succeeds.
    child.on("exit", (code) => settle(code === 0 || command === "explorer"));
  });
}

function opener(): string | undefined {
  const { BROWSER, DISPLAY, WAYLAND_DISPLAY } = process.env;
  if (BROWSER) return BROWSER;
  if (process.platform === "darwin") return "open";
  if (process.platform === "win32") return "explorer";
  return DISPLAY || WAYLAND_DISPLAY ? "xdg-open" : undefined;
}
