import { execFileSync, spawn } from "node:child_process";
import { once } from "node:events";
import { existsSync, mkdirSync, mkdtempSync, readFileSync, realpathSync, rmSync, writeFileSync } from "node:fs";
import { type AddressInfo, createServer } from "node:net";
import { tmpdir, userInfo } from "node:os";
import { join } from "node:path";
import { findProgram } from "../../src/shell/programs.ts";
import { lacks } from "./programs.ts";

const SSHD = findProgram("sshd", process.env) ?? findProgram("sshd", {});

export const lacksSshd = lacks("ssh") || (SSHD === undefined && lacks("sshd"));

/**
 * An sshd on loopback that plays several hosts, each with a port and a home folder of its own, and an `ssh` that reads
 * these settings alone. `down` is a host that refuses connections, and `stranger` one whose key is not known.
 * Without root it can open a terminal only where /dev/pts is mounted with the group `tty`, as distributions do.
 */
export async function startSshd(names: string[]) {
  const root = realpathSync(mkdtempSync(join(tmpdir(), "ask-test-")));
  const at = (...path: string[]) => join(root, ...path);
  for (const key of ["host", "user"]) execFileSync("ssh-keygen", ["-q", "-t", "ed25519", "-N", "", "-f", at(key)]);
  const [unused, ...ports] = await freePorts(names.length + 1);
  for (const name of [...names, "bin"]) mkdirSync(at(name));
  // As root it wants the folder that its service would have made.
  if (process.getuid?.() === 0) mkdirSync("/run/sshd", { recursive: true });
  writeFileSync(
    at("sshd_config"),
    [
      ...ports.map((port) => `ListenAddress 127.0.0.1:${port}`),
      `HostKey ${at("host")}\nAuthorizedKeysFile ${at("user.pub")}`,
      "PidFile none\nStrictModes no\nUsePAM no\nPasswordAuthentication no\nPermitUserRC no\nMaxStartups 100",
      // Sessions start in the pretended home folder, and a file there may name another login shell.
      'ForceCommand cd && exec "$(cat .login-shell 2>/dev/null || echo sh)" -c "$SSH_ORIGINAL_COMMAND"',
      ...names.map((name, index) => `Match LocalPort ${ports[index]}\nSetEnv HOME=${at(name)} WHERE=${name}`),
    ].join("\n"),
  );
  writeFileSync(at("known"), `test ${readFileSync(at("host.pub"))}`);
  writeFileSync(
    at("config"),
    [
      ...names.map((name, index) => `Host ${name}\nPort ${ports[index]}`),
      `Host stranger\nPort ${ports[0]}\nHostKeyAlias stranger`,
      `Host *\nHostName 127.0.0.1\nPort ${unused}\nUser ${userInfo().username}\nHostKeyAlias test`,
      `IdentityFile ${at("user")}\nIdentitiesOnly yes\nIdentityAgent none\nKexAlgorithms curve25519-sha256`,
      `UserKnownHostsFile ${at("known")}\nGlobalKnownHostsFile /dev/null`,
    ].join("\n"),
  );
  const ssh = `#!/bin/sh\nexec ${findProgram("ssh", process.env)} -F ${at("config")} "$@"\n`;
  writeFileSync(at("bin", "ssh"), ssh, { mode: 0o755 });

  const server = spawn(SSHD as string, ["-D", "-E", at("log"), "-f", at("sshd_config")], { stdio: "ignore" });
  const exited = once(server, "exit");
  const log = () => (existsSync(at("log")) ? readFileSync(at("log"), "utf8") : "");
  while (log().split("Server listening").length <= ports.length) {
    if (server.exitCode !== null) throw new Error(`sshd did not start: ${log()}`);
    await new Promise((resolve) => setTimeout(resolve, 20));
  }
  return {
    PATH: `${at("bin")}:${process.env.PATH}`,
    /** A path in a host's home folder. */
    at,
    logins: () => log().split("Accepted publickey").length - 1,
    async close() {
      server.kill();
      await exited;
      rmSync(root, { recursive: true, force: true });
    },
  };
}

async function freePorts(count: number) {
  const servers = Array.from({ length: count }, () => createServer().listen(0, "127.0.0.1"));
  await Promise.all(servers.map((server) => once(server, "listening")));
  const ports = servers.map((server) => (server.address() as AddressInfo).port);
  await Promise.all(servers.map((server) => once(server.close(), "close")));
  return ports;
}
