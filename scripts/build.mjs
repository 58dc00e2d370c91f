// Bundles the CLI into dist/cli as CommonJS chunks, one for each `await import()`, which the launcher can cache.
// With --library it also bundles the library into dist/lib, as ES modules beside their types.
import { execFileSync } from "node:child_process";
import { createHash } from "node:crypto";
import { readdirSync, readFileSync, renameSync, rmSync } from "node:fs";
import { join } from "node:path";
import { fileURLToPath } from "node:url";
import { build } from "rolldown";
import { buildPage } from "./build-page.mjs";
import ink from "./ink-plugin.mjs";

const root = fileURLToPath(new URL("..", import.meta.url));
const draft = join(root, "dist", `cli-${process.pid}`);

const shared = {
  cwd: root,
  platform: /** @type {const} */ ("node"),
  resolve: { mainFields: ["module", "main"] },
  // These find their own files by their paths, or are too large to ship twice. All else is bundled.
  external: Object.keys(JSON.parse(readFileSync(join(root, "package.json"), "utf8")).dependencies),
  // gray-matter holds an engine for JavaScript front matter, which the compiler never lets it reach.
  checks: { eval: false },
};
const output = {
  dir: draft,
  format: /** @type {const} */ ("cjs"),
  entryFileNames: "[name].cjs",
  chunkFileNames: "[name]-[hash].cjs",
  comments: { legal: true, jsdoc: false, annotation: false },
  strict: true,
};
// Functions and classes keep their names, for stack traces.
const minify = { compress: false, mangle: { keepNames: true } };

/** The packages that src/store/packages.ts loads, by their chunks' names. */
const late = {};
const bundled = new Set();
const forCli = {
  ...shared,
  transform: { define: { "process.env.NODE_ENV": '"production"' } },
  output: { ...output, dynamicImportInCjs: false, exports: /** @type {const} */ ("named"), minify },
};
const common = [lateRequires(late), dynamicImports(), asciiOnly()];

const bundle = await build({
  ...forCli,
  input: { main: "src/main.ts" },
  plugins: [...common, quickPath(), bareClient(), webGlobals(), ink(), licences(bundled)],
});
// Apart, since whatever two entries share becomes one more chunk for each start to load.
const others = await build({
  ...forCli,
  input: { daemon: "src/model/local/daemon.ts", sqlite: "src/tools/sql/sqlite-process.ts", ...late },
  plugins: [...common, licences(bundled)],
});

const hash = createHash("sha256");
for (const chunk of [...bundle.output, ...others.output]) if (chunk.type === "chunk") hash.update(chunk.code);
const subcommands = readFileSync(join(root, "src/ui/cli/commands/index.ts"), "utf8").match(/(?<=^ {2}\[")\w+/gm);
await build({
  ...shared,
  input: { launcher: "src/ui/cli/launcher.ts" },
  transform: {
    define: {
      BUILD_ID: JSON.stringify(hash.digest("hex").slice(0, 16)),
      SUBCOMMAND_WORDS: JSON.stringify(subcommands),
    },
  },
  output,
});
rmSync(join(root, "dist", "cli"), { recursive: true, force: true });
renameSync(draft, join(root, "dist", "cli"));

await buildPage(root, [licences()]);

if (process.argv.includes("--library")) {
  rmSync(join(root, "dist", "lib"), { recursive: true, force: true });
  execFileSync(join(root, "node_modules", ".bin", "tsc"), ["-p", "tsconfig.lib.json"], {
    cwd: root,
    stdio: ["ignore", 2, 2],
  });
  await build({
    ...shared,
    input: { "src/index": "src/index.ts" },
    plugins: [lateRequires(), licences()],
    output: { dir: join(root, "dist", "lib"), chunkFileNames: "chunks/[name]-[hash].js", comments: output.comments },
  });
}

/**
 * Touching Node's global `Headers` or `FormData` loads undici, which costs more than the rest of a start.
 * @returns {import("rolldown").Plugin}
 */
function webGlobals() {
  const standIns = join(root, "src/net/web-globals.ts");
  const source = readFileSync(standIns, "utf8");
  const names = [...source.matchAll(/^export (?:class|const|function) (\w+)/gm)].map((match) => match[1]);
  return {
    name: "web-globals",
    transform: {
      filter: { id: /node_modules\/openai\// },
      handler: (original) => {
        // The client looks this up for each request, which would load Node's web streams.
        const code = original.replaceAll("globalThis.ReadableStream", "undefined");
        const used = names.filter(
          (name) =>
            new RegExp(`\\b${name}\\b`).test(code) && !new RegExp(`(class|const|function) ${name}\\b`).test(code),
        );
        return used.length > 0 ? `import { ${used.join(", ")} } from ${JSON.stringify(standIns)};${code}` : code;
      },
    },
  };
}

/**
 * The `openai` client has an object for each of OpenAI's endpoints, which are most of its code. We only `get` and `post`.
 * @returns {import("rolldown").Plugin}
 */
function bareClient() {
  const endpoints =
    /^(?:import .* from "\.\/resources\/.*| +this\.\w+ = new API\..*|OpenAI\.\w+ = (?:[A-Z]\w+|Uploads\.\w+);)$/gm;
  return {
    name: "bare-client",
    transform: { filter: { id: /node_modules\/openai\/client\.mjs$/ }, handler: (code) => code.replace(endpoints, "") },
  };
}

/**
 * Gives our own code src/base/quick-path.ts in place of `node:path`.
 * @returns {import("rolldown").Plugin}
 */
function quickPath() {
  const standIn = join(root, "src/base/quick-path.ts");
  return {
    name: "quick-path",
    resolveId: {
      filter: { id: /^node:path$/ },
      handler: (_source, importer = "") => (importer === standIn || importer.includes("node_modules") ? null : standIn),
    },
  };
}

/**
 * Lets the bundler see the packages that src/store/packages.ts loads. Given `chunks`, it lists there those that are to be
 * bundled, as entries for another build, so that a start does not even read them.
 * @param {Record<string, string>} [chunks]
 * @returns {import("rolldown").Plugin}
 */
function lateRequires(chunks) {
  const specifierOf = (/** @type {string} */ name) => {
    if (!chunks || shared.external.includes(name)) return name;
    const chunk = `late-${name.replace(/^.*\//, "")}`;
    chunks[chunk] = name;
    return `./${chunk}.cjs`;
  };
  return {
    name: "late-requires",
    resolveId: { filter: { id: /^\.\/late-.*\.cjs$/ }, handler: (id) => ({ id, external: "absolute" }) },
    transform: {
      filter: { id: { exclude: /node_modules/ }, code: "requireLate" },
      handler: (code) =>
        code.replace(/\brequireLate(?:<.*?>)?\(\s*"(.+?)"/g, (_call, name) => `require("${specifierOf(name)}"`),
    },
  };
}

/**
 * Sends our imports of computed paths (a user's module, the local runtime) through the launcher.
 * @returns {import("rolldown").Plugin}
 */
function dynamicImports() {
  const through = "(globalThis.askImport ?? new Function('url', 'return import(url)'))(";
  return {
    name: "dynamic-imports",
    transform: {
      filter: { id: { exclude: /node_modules/ }, code: "import(" },
      handler: (code) => code.replace(/(?<![\w`.])import\((?!\s*["'])/g, through),
    },
  };
}

/**
 * One character beyond ASCII makes a chunk slow to decode and twice as large in memory. Not for `String.raw` text.
 * @returns {import("rolldown").Plugin}
 */
function asciiOnly() {
  const escaped = (/** @type {string} */ unit) => `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return {
    name: "ascii-only",
    generateBundle(_options, files) {
      for (const file of Object.values(files)) {
        if (file.type === "chunk") file.code = file.code.replace(/[^\0-\x7f]/g, escaped);
      }
    },
  };
}

/**
 * The chunks hold other packages' code, so their licences go with them. `folders` gathers those of several builds.
 * @returns {import("rolldown").Plugin}
 */
function licences(folders = new Set()) {
  return {
    name: "licences",
    generateBundle() {
      const wanted = [...this.getModuleIds()].flatMap((id) => /^\/.*node_modules\/(?:@[^/]+\/)?[^/]+/.exec(id) ?? []);
      for (const folder of wanted) folders.add(folder);
      const notices = [...folders].sort().map((folder) => {
        const { name, version, license } = JSON.parse(readFileSync(join(folder, "package.json"), "utf8"));
        const file = readdirSync(folder).find((entry) => /^(?:licen[cs]e|copyright$)/i.test(entry));
        return `# ${name} ${version} (${license})\n\n${file ? readFileSync(join(folder, file), "utf8") : ""}`;
      });
      this.emitFile({ type: "asset", fileName: "LICENSES.txt", source: notices.join("\n\n") });
    },
  };
}
