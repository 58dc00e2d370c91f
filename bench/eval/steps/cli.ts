import {
  chmodSync,
  chownSync,
  cpSync,
  existsSync,
  mkdtempSync,
  readdirSync,
  readFileSync,
  realpathSync,
  rmSync,
} from "node:fs";
import { tmpdir } from "node:os";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { usageError } from "../../../src/core/errors.ts";
import type { Model } from "../../../src/core/model.ts";
import { packageRoot } from "../../../src/store/paths.ts";
import { quote, SANDBOX_OWNER } from "../sandbox/bubblewrap.ts";
import { type Exchange, openBridge } from "./bridge.ts";

export interface Asking {
  model: Model;
  /** From `stageCli`. */
  stage: string;
  /** `ASK_HOME` in the sandbox. */
  home: string;
  steps?: number;
}

/** Parts of the package that the CLI does not read. */
const UNUSED = ["dist/lib", "docs"];
/** The installed packages that a task may load, which are not bundled. */
const PACKAGES = ["@photostructure/sqlite", "node-gyp-build", "iconv-lite", "safer-buffer", "jschardet"];
const INSIDE = "/opt/ask";

/** A copy of the built CLI and of Node that a sandbox can read, wherever they are installed. The caller removes it. */
export function stageCli(checkout: string = packageRoot()): string {
  if (!existsSync(join(checkout, "dist/cli"))) {
    throw usageError(`${checkout} is no built checkout of ask.`, "Run npm ci there, or check --checkout.");
  }
  const stage = mkdtempSync(join(tmpdir(), "ask-eval-"));
  const { files } = JSON.parse(readFileSync(join(checkout, "package.json"), "utf8")) as { files: string[] };
  const shipped = [
    "package.json",
    ...files.map((pattern) => pattern.replace(/\/\*.*/, "")),
    ...PACKAGES.map((name) => `node_modules/${name}`),
  ];
  for (const path of shipped.filter((path) => !UNUSED.includes(path) && existsSync(join(checkout, path)))) {
    cpSync(join(checkout, path), join(stage, path), { recursive: true, dereference: true });
  }
  cpSync(fileURLToPath(new URL("relay.cjs", import.meta.url)), join(stage, "relay.cjs"));
  cpSync(realpathSync(process.execPath), join(stage, "node"));
  for (const path of ["", ...readdirSync(stage, { recursive: true, encoding: "utf8" })]) {
    chmodSync(join(stage, path), 0o755);
  }
  return stage;
}

/**
 * Gives `inSandbox` the bash that runs the real `ask --auto`, and the folders that it needs. The whole CLI is in the
 * sandbox, and reaches nothing outside but the model.
 */
export async function runAsk<Outcome extends { exitCode: number; log: string }>(
  request: string,
  { model, stage, home, steps }: Asking,
  inSandbox: (solver: string, binds: Record<string, string>) => Promise<Outcome>,
): Promise<{ outcome: Outcome; exchanges: Exchange[] }> {
  // Only the sandbox's owner and this process may reach the socket, as they alone can enter this folder.
  const folder = mkdtempSync(join(tmpdir(), "ask-eval-"));
  const { profile, exchanges, close } = await openBridge(model, join(folder, "model.sock"));
  try {
    if (SANDBOX_OWNER) chownSync(folder, SANDBOX_OWNER.uid, SANDBOX_OWNER.gid);
    const flags = `--auto --no-stdin${steps ? ` --max-steps ${steps}` : ""}`;
    const solver = `export ASK_HOME=${home} ASK_LEVERS_OFF=${quote(process.env.ASK_LEVERS_OFF ?? "")}
      mkdir -p $ASK_HOME
      echo ${quote(JSON.stringify({ profiles: { default: profile } }))} >$ASK_HOME/config.json
      exec ${INSIDE}/node ${INSIDE}/relay.cjs /run/bridge/model.sock ${INSIDE}/bin/ask.cjs ${flags} -- ${quote(request)}`;
    const outcome = await inSandbox(solver, { [INSIDE]: stage, "/run/bridge": folder });
    if (outcome.exitCode === 2 && exchanges.length === 0) {
      throw usageError(`ask cannot run in the sandbox: ${outcome.log}`);
    }
    return { outcome, exchanges };
  } finally {
    close();
    rmSync(folder, { recursive: true, force: true });
  }
}
