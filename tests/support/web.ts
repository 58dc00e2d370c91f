// `ask web` as the built command, and a Chromium to open it in. The benchmark and the screenshot use these too.
import { spawn } from "node:child_process";
import { once } from "node:events";
import { fileURLToPath } from "node:url";
import type { Browser, Page } from "playwright-core";
import { findBrowser, QUIET_FLAGS } from "../../src/browser/launch.ts";

const BIN = fileURLToPath(new URL("../../bin/ask.cjs", import.meta.url));

export interface Web {
  /** As it was printed. */
  url: string;
  /** The address of a path on it, with the token. */
  at(path: string, query?: Record<string, string>): string;
  /** Resolves to the exit status and what it wrote to standard error. */
  stop(): Promise<{ status: number | null; stderr: string }>;
}

export async function startWeb(
  { cwd, env }: { cwd: string; env: NodeJS.ProcessEnv },
  options: readonly string[] = ["--no-open"],
): Promise<Web> {
  const child = spawn(process.execPath, [BIN, "web", ...options], { cwd, env, stdio: ["ignore", "pipe", "pipe"] });
  let stderr = "";
  child.stderr.on("data", (chunk) => {
    stderr += chunk;
  });
  const closed = once(child, "close");
  const [line] = await Promise.race([once(child.stdout, "data"), closed]);
  if (typeof line !== "object") throw new Error(`ask web exited with ${line}: ${stderr}`);
  const url = String(line).trim();
  return {
    url,
    at: (path, query = {}) => `${new URL(path, url)}${new URL(url).search}&${new URLSearchParams(query)}`,
    async stop() {
      child.kill("SIGINT");
      return { status: (await closed)[0], stderr };
    },
  };
}

export async function openBrowser(): Promise<Browser> {
  const { chromium } = await import("playwright-core");
  return chromium.launch({ executablePath: findBrowser(process.env), args: QUIET_FLAGS });
}

export async function send(page: Page, text: string): Promise<void> {
  const box = page.getByRole("textbox", { name: "Message" });
  await box.fill(text);
  await box.press("Enter");
}
