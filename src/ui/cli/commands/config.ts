import { existsSync } from "node:fs";
import { MASK } from "../../../base/mask.ts";
import { AskError, usageError } from "../../../core/errors.ts";
import { isRecord, parseJson } from "../../../core/schema.ts";
import { resolvePaths } from "../../../store/paths.ts";
import { editSetting } from "../../../store/settings/edit.ts";
import { loadSettings, SETTINGS_VERSION, settingsPath, settingsShape } from "../../../store/settings/settings.ts";
import { type Shape, shapeAt } from "../../../store/shape.ts";
import { withoutPassword } from "../../../tools/sql/address.ts";
import type { Flags, Invocation } from "../../setup/options.ts";
import { editFile } from "../../terminal/input/external-editor.ts";
import { columns, print, printJson, printResult, tell } from "../output.ts";
import type { Subcommand } from "../subcommand.ts";

const SECRET_KEYS = ["apiKey", "clientSecret", "headers", "query", "auth", "env", "password", "braveKey"];

export const subcommands: Subcommand[] = [
  { name: "config", summary: "The same as ask config list", run: list },
  { name: "config list", summary: "Show the settings, with keys masked", run: list },
  { name: "config get", operands: "KEY", summary: "Show one setting, such as limits.steps", run: get },
  { name: "config set", operands: "KEY VALUE", summary: "Change one setting; a list or object is JSON", run: set },
  { name: "config unset", operands: "KEY", summary: "Remove one setting", run: set },
  { name: "config edit", summary: "Open the settings in $EDITOR", run: edit },
  { name: "config path", summary: "Show where the settings are", run: showPath },
];

async function list({ env, flags }: Invocation): Promise<void> {
  const paths = resolvePaths(env);
  const settings = withKeysMasked(loadSettings(paths).settings);
  if (flags.has("json")) return printJson(settings);
  const rows = flatten(settings, "").filter(([key]) => key !== "version");
  if (rows.length > 0) print(columns(rows));
  else tell(`Nothing is set in ${settingsPath(paths)}. Set something with: ask config set KEY VALUE`);
}

async function get({ env, flags, operands: [key = ""] }: Invocation): Promise<void> {
  let value = withKeysMasked(loadSettings(resolvePaths(env)).settings);
  for (const name of shapeAt(settingsShape, key).path) value = isRecord(value) ? value[name] : undefined;
  if (value === undefined) throw new AskError(`${key} is not set.`);
  if (typeof value === "string" && !flags.has("json")) print(value);
  else printJson(value);
}

async function set({ env, flags, operands: [key = "", text] }: Invocation): Promise<void> {
  mustPersist(flags);
  const { path, shape } = shapeAt(settingsShape, key);
  const value = text === undefined ? undefined : valueFor(shape, path, text);
  await editSetting(resolvePaths(env), path, () => value);
  const secret = path.some((name) => SECRET_KEYS.includes(name));
  printResult(flags, { key, value: value === undefined ? null : withKeysMasked(value, secret) });
}

async function showPath({ env, flags }: Invocation): Promise<void> {
  const path = settingsPath(resolvePaths(env));
  printResult(flags, { path }, path);
}

/** Typed text is JSON if the setting takes that, or else a string, or else a list of one. */
function valueFor(shape: Shape<unknown>, path: readonly string[], text: string): unknown {
  const errors: unknown[] = [];
  for (const reading of [parseJson(text) ?? text, text, [text]]) {
    const unknown: string[] = [];
    try {
      const value = shape.read(reading, path, unknown);
      if (unknown.length === 0) return value;
      errors.push(usageError(`${unknown[0]} is not a setting.`));
    } catch (error) {
      errors.push(error);
    }
  }
  throw errors[0];
}

async function edit({ env, flags }: Invocation): Promise<void> {
  mustPersist(flags);
  const paths = resolvePaths(env);
  const path = settingsPath(paths);
  if (!existsSync(path)) await editSetting(paths, ["version"], () => SETTINGS_VERSION);
  await editFile(path, env);
  loadSettings(paths);
  printResult(flags, { path });
}

/** A value that ends in a `$NAME` reference is no secret, so it shows. */
function withKeysMasked(value: unknown, secret: boolean = false): unknown {
  if (typeof value === "string" && !secret) return value.includes("${") ? value : withoutPassword(value);
  if (!isRecord(value)) return secret && !/(?:\$\{\w+\}|(?<!\S)\$[A-Za-z_]\w*)$/.test(String(value)) ? MASK : value;
  const entries = Object.entries(value).map(([key, inner]) => [
    key,
    withKeysMasked(inner, secret || SECRET_KEYS.includes(key)),
  ]);
  return Object.fromEntries(entries);
}

function flatten(value: unknown, key: string): string[][] {
  if (!isRecord(value) || (key && Object.keys(value).length === 0))
    return [[key, typeof value === "string" ? value : JSON.stringify(value)]];
  return Object.entries(value).flatMap(([name, inner]) => flatten(inner, key ? `${key}.${name}` : name));
}

function mustPersist(flags: Flags): void {
  if (flags.has("no-persistence")) throw usageError("Settings cannot be changed under --no-persistence.");
}
