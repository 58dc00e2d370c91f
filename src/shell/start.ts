// The one place that starts a process without execa, which takes 28 ms to load: as long as Node takes to start. That is
// lost in a model's reply, but a skill's steps wait on no model, and a process that is exiting cannot load anything.
import {
  type ChildProcess,
  execFileSync,
  type SpawnOptions,
  type StdioOptions,
  spawn,
  spawnSync,
} from "node:child_process";
import type { Options } from "execa";

export type StartOptions = Pick<SpawnOptions, "cwd" | "env" | "detached" | "stdio">;

/** Gives the process, or why it did not start. */
type Start = (program: string, args: string[], options: StartOptions) => ChildProcess | { cause: Promise<unknown> };

export async function loadExeca(): Promise<Start> {
  const { execa } = await import("execa");
  return (program, args, options) => {
    const own = { extendEnv: false, cleanup: false, buffer: false, reject: false };
    const child = execa(program, args, { ...(options as Options), ...own });
    return child.pid === undefined ? { cause: child.then(({ cause }) => cause) } : (child as unknown as ChildProcess);
  };
}

export const startAtOnce: Start = (program, args, options) => {
  try {
    const child = spawn(program, args, options);
    const cause = new Promise((resolve) => child.on("error", resolve));
    return child.pid === undefined ? { cause } : child;
  } catch (error) {
    return { cause: Promise.resolve(error) };
  }
};

/** Starts one of the system's tools, which may outlive this process. Undefined when there is no process to spare. */
export function startDetached(program: string, args: string[], stdio: StdioOptions): ChildProcess | undefined {
  const child = startAtOnce(program, args, { stdio, detached: true, cwd: "/", env: { PATH: "/usr/bin:/bin" } });
  if ("cause" in child) return undefined;
  child.unref();
  return child;
}

/** Waits for one of the system's tools, whose result is on the disk. */
export function runAtOnce(program: string, args: string[]): void {
  spawnSync(program, args, { stdio: "ignore", env: {} });
}

export function outputAtOnce(program: string, args: string[]): string {
  return execFileSync(program, args, { encoding: "utf8" });
}
