import { machine, release } from "node:os";
import { basename } from "node:path";
import { readQuietly, realPath } from "../store/files.ts";
import type { Environment } from "../store/paths.ts";
import { findProgram, findTool } from "./programs.ts";

export interface SystemFacts {
  /** Such as `Ubuntu 24.04` or `macOS 15.1`. */
  os: string;
  /** The distributions that this one derives from, nearest first. */
  family: string[];
  architecture: string;
  /** Those found on `PATH`, the system's own first. */
  packageManagers: string[];
  tools: "GNU" | "BSD" | "BusyBox";
  /** `bash`, or `bash 3.2` where it is Apple's. */
  shell: string;
  wsl: boolean;
  root: boolean;
}

/** Stand-ins for what is otherwise read from this machine. */
interface SystemOptions {
  platform?: NodeJS.Platform;
  /** The path of `os-release`, or of `SystemVersion.plist` on macOS. */
  osRelease?: string;
  kernel?: string;
  uid?: number;
}

/** Each family's package managers, the preferred one first. */
const MANAGERS: Record<string, string[]> = {
  debian: ["apt"],
  fedora: ["dnf", "yum", "microdnf"],
  rhel: ["dnf", "yum", "microdnf"],
  arch: ["pacman"],
  suse: ["zypper"],
  alpine: ["apk"],
  void: ["xbps-install"],
  gentoo: ["emerge"],
  macos: ["brew", "port"],
  nixos: ["nix"],
};

export const PACKAGE_MANAGERS = [...new Set(Object.values(MANAGERS).flat())];

export const RELEASE_FILES = {
  mac: ["/System/Library/CoreServices/SystemVersion.plist"],
  other: ["/etc/os-release", "/usr/lib/os-release"],
};

/** What was found on a machine, this one or another. */
export interface Findings {
  /** As Node names it. */
  platform: string;
  /** The text of its release file. */
  release: string;
  architecture: string;
  kernel: string;
  uid: number | undefined;
  env: Environment;
  /** Where `bash` is, and what `sed` is once links are followed. */
  bash: string | undefined;
  sed: string;
  installed(program: string): boolean;
}

/** Runs before every first request, so it starts no process. */
export function describeSystem(env: Environment, options: SystemOptions = {}): SystemFacts {
  const platform = options.platform ?? process.platform;
  const mac = platform === "darwin";
  const files = options.osRelease ? [options.osRelease] : RELEASE_FILES[mac ? "mac" : "other"];
  return factsFrom({
    ...{ platform, env },
    release: files.reduce((text, path) => text || readQuietly(path) || "", ""),
    architecture: machine(),
    kernel: options.kernel ?? release(),
    uid: options.uid ?? process.getuid?.(),
    bash: mac ? findTool("bash", env) : undefined,
    sed: realPath(findProgram("sed", env) ?? ""),
    installed: (name) => findProgram(name, env) !== undefined,
  });
}

/** By numbers, since `localeCompare` takes 4 ms to load its tables. */
export function kernelIsAtLeast(major: number, minor: number): boolean {
  const [first = 0, second = 0] = release().split(".").map(Number.parseFloat);
  return first > major || (first === major && second >= minor);
}

export function factsFrom(found: Findings): SystemFacts {
  const { platform, env } = found;
  const mac = platform === "darwin";
  const { os, id, family } = mac ? parseMacRelease(found.release) : parseOsRelease(found.release, platform);
  return {
    os,
    family,
    architecture: found.architecture,
    packageManagers: findManagers([id, ...family], found.installed),
    tools: toolFlavour(platform, found.sed),
    shell: mac && found.bash === "/bin/bash" ? "bash 3.2" : "bash",
    wsl: platform === "linux" && (Boolean(env.WSL_DISTRO_NAME) || /microsoft/i.test(found.kernel)),
    root: found.uid === 0,
  };
}

/** One line for the prompt. */
export function renderSystem(facts: SystemFacts): string {
  const family = facts.family.length > 0 ? ` (like ${facts.family.join(", ")})` : "";
  return [
    `${facts.os}${family}${facts.wsl ? " on WSL" : ""}, ${facts.architecture}.`,
    `Commands run in ${facts.shell} with ${facts.tools} tools${facts.root ? ", as root (no sudo needed)" : ""}.`,
    `Package manager: ${facts.packageManagers.join(", ") || "none found"}.`,
  ].join(" ");
}

interface Release {
  os: string;
  id: string;
  family: string[];
}

function parseOsRelease(text: string, platform: string): Release {
  const field = (name: string): string =>
    new RegExp(`^\\s*${name}=(["']?)(.*?)\\1\\s*$`, "m").exec(text)?.[2]?.replace(/\\(.)/g, "$1") ?? "";
  const name = field("NAME") || field("ID") || (platform === "linux" ? "Linux" : platform);
  return {
    os: `${name} ${field("VERSION_ID")}`.trim(),
    id: field("ID"),
    family: field("ID_LIKE").split(/\s+/).filter(Boolean),
  };
}

function parseMacRelease(text: string): Release {
  const version = /<key>ProductVersion<\/key>\s*<string>([\d.]+)/.exec(text)?.[1] ?? "";
  return { os: `macOS ${version}`.trim(), id: "macos", family: [] };
}

function findManagers(families: string[], installed: Findings["installed"]): string[] {
  const own = Object.entries(MANAGERS).flatMap(([family, names]) => (families.includes(family) ? names : []));
  // Java once had a tool named apt, and some Macs still carry its stub.
  const others = families.includes("macos") ? ["nix"] : PACKAGE_MANAGERS;
  const main = [...own, ...others].find(installed);
  return [...new Set([...(main ? [main] : []), ...["brew"].filter(installed)])];
}

function toolFlavour(platform: string, sed: string): SystemFacts["tools"] {
  if (platform !== "linux") return /gnu-?sed|gsed/.test(sed) ? "GNU" : "BSD";
  return basename(sed).startsWith("busybox") ? "BusyBox" : "GNU";
}
