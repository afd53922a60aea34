// Builds the playground into target/playground/site. With `--serve` it then serves that on loopback.

import { context, build } from "esbuild";
import { copyFileSync, mkdirSync, readFileSync, rmSync, writeFileSync } from "node:fs";
import { join, resolve } from "node:path";
import { fileURLToPath } from "node:url";
import { parseArgs } from "node:util";
import { gzipSync } from "node:zlib";
import { licencesOf } from "../../licences.js";
import { buildEngine, crates } from "./engine.js";
import { buildGallery, buildTutorial } from "./manual.js";

const { values: options } = parseArgs({ options: { serve: { type: "boolean" }, port: { type: "string", default: "7879" } } });
process.chdir(fileURLToPath(new URL("../../..", import.meta.url)));
const work = "target/playground";
const site = join(work, "site");
const source = "editors/playground/src";

const bindings = buildEngine(work);
rmSync(site, { recursive: true, force: true });
mkdirSync(site);
// A server may take `.gz` for an encoding and unpack it, or may not.
for (const [name, module] of [["whole.bin", "engine_bg.wasm"], ["lean.bin", "lean.wasm"]]) {
  writeFileSync(join(site, name), gzipSync(readFileSync(join(bindings, module)), { level: 9 }));
}
const { metafile } = await build({
  absWorkingDir: process.cwd(),
  entryPoints: { main: `${source}/main.js`, worker: `${source}/worker/worker.js`, style: `${source}/style.css` },
  outdir: site,
  bundle: true,
  minify: true,
  metafile: true,
  target: "es2022",
  // wasm-bindgen names one module twice among the engine's imports.
  logOverride: { "duplicate-object-key": "silent" },
  loader: { ".rts": "text" },
  alias: { "rts-engine": resolve(bindings, "engine.js") },
});
copyFileSync(`${source}/index.html`, join(site, "index.html"));
const compiledIn = crates();
const font = join(compiledIn.find(({ name }) => name === "dejavu")?.folder ?? "", "assets/dejavu-fonts-ttf-2.37");
copyFileSync(join(font, "ttf/DejaVuSans.ttf"), join(site, "font.ttf"));
writeFileSync(join(site, "LICENSE.txt"), licencesOf(metafile, [{ name: "DejaVu Sans", folder: font }, ...compiledIn]));
buildGallery(site);
buildTutorial(site);
console.log(`The playground is in ${site}.`);

if (options.serve) {
  const { port } = await (await context({})).serve({ servedir: resolve(site), host: "127.0.0.1", port: Number(options.port) });
  console.log(`It is served at http://127.0.0.1:${port}/ until Ctrl-C.`);
}
