// The licences that go with a bundle.
import { readFileSync, readdirSync } from "node:fs";

/** That of rts, and those of the packages that esbuild has put in. @param {import("esbuild").Metafile} metafile */
export function licencesOf(metafile) {
  const packages = Object.keys(metafile.inputs).flatMap((path) => path.match(/.*node_modules\/(@[^/]+\/)?[^/]+/)?.[0] ?? []);
  const licences = [...new Set(packages)].sort().flatMap((folder) =>
    readdirSync(folder)
      .filter((name) => /^licen[cs]e/i.test(name))
      .map((name) => `${folder.split("node_modules/").at(-1)}\n\n${readFileSync(`${folder}/${name}`, "utf8")}`),
  );
  return [readFileSync(new URL("../LICENSE", import.meta.url), "utf8"), ...licences].join("\n----\n\n");
}
