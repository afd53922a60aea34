// Puts the extension and the packages that it uses into one file, with all their licences in another.
import { build } from "esbuild";
import { writeFileSync } from "node:fs";
import { licencesOf } from "../licences.js";

const { metafile } = await build({
  entryPoints: ["src/extension.js"],
  outfile: "dist/extension.cjs",
  bundle: true,
  minify: true,
  metafile: true,
  platform: "node",
  target: "node20",
  external: ["vscode"],
});

writeFileSync("dist/LICENSE.txt", licencesOf(metafile));
