// The licences that go with a bundle.
import { readFileSync, readdirSync } from "node:fs";

/**
 * That of rts, those of the packages that esbuild has put in, and those of any others.
 * @param {import("esbuild").Metafile} metafile @param {{ name: string, folder: string }[]} others
 */
export function licencesOf(metafile, others = []) {
  const folders = Object.keys(metafile.inputs).flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
  const packages = [...new Set(folders)].sort().map((folder) => ({ name: folder.split("node_modules/").at(-1), folder }));
  const licences = [...packages, ...others].flatMap(({ name, folder }) =>
    readdirSync(folder, { withFileTypes: true })
      .filter((entry) => entry.isFile() && /^(licen[cs]e|copying)/i.test(entry.name))
      .map((entry) => `${name}\n\n${readFileSync(`${folder}/${entry.name}`, "utf8")}`),
  );
  return [readFileSync(new URL("../LICENSE", import.meta.url), "utf8"), ...licences].join("\n----\n\n");
}
