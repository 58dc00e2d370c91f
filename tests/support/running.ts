import { execFileSync } from "node:child_process";
import { readQuietly } from "../../src/store/files.ts";

/** Every process but the zombies, which a container with no init keeps for ever. */
export function processes() {
  // These flags are all that BusyBox's ps shares with the others. In a pipe, only COLUMNS would cut a line short.
  const options = { encoding: "utf8", env: { PATH: process.env.PATH }, maxBuffer: 2 ** 28 } as const;
  return execFileSync("ps", ["-A", "-o", "pid,ppid,stat,args"], options)
    .split("\n")
    .flatMap((line) => {
      const [, pid, parent, command] = /^ *(\d+) +(\d+) +[^Z ]\S* +(.*)/.exec(line) ?? [];
      if (!command) return [];
      // BusyBox's ends a line at 2,048 characters all the same.
      const whole = line.length > 2000 && readQuietly(`/proc/${pid}/cmdline`)?.replaceAll("\0", " ");
      return [{ pid: Number(pid), parent: Number(parent), command: whole || command }];
    });
}

export function isAlive(pid: number | string) {
  return processes().some((one) => one.pid === Number(pid));
}
