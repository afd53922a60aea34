// The gallery and the tutorial, from the examples and the manual.

/** @import { Example } from "../src/types.js" */
import { copyFileSync, existsSync, mkdirSync, readFileSync, readdirSync, writeFileSync } from "node:fs";
import { basename, join } from "node:path";
import { Marked } from "marked";

/** Gives its address within the site. @param {string} path @param {string} site @param {string} folder */
function publish(path, site, folder) {
  mkdirSync(join(site, folder), { recursive: true });
  copyFileSync(path, join(site, folder, basename(path)));
  return `${folder}/${basename(path)}`;
}

/** The examples of the manual's gallery come first, with its captions. @param {string} site */
export function buildGallery(site) {
  const all = readdirSync("examples");
  const manual = readFileSync("docs/gallery.md", "utf8");
  const captions = new Map([...manual.matchAll(/\[(\w+)\]\([^)]*\.rts\): (.*?) \|/g)].map(([, name, caption]) => [name, caption]));
  const names = new Set([...captions.keys(), ...all.filter((file) => file.endsWith(".rts")).map((file) => basename(file, ".rts"))]);
  /** @param {string} name @returns {Example} */
  const example = (name) => {
    const text = readFileSync(`examples/${name}.rts`, "utf8");
    const files = all.filter((file) => text.includes(`"${file}"`));
    for (const file of [`${name}.rts`, ...files]) publish(`examples/${file}`, site, "examples");
    const picture = [`docs/pictures/${name}.jpg`].find(existsSync) ?? `examples/goldens/${name}.png`;
    const caption = captions.get(name) ?? text.match(/^\/\/ ([^.:\n]*)/)?.[1].replace(/^\w/, (letter) => letter.toLowerCase()) ?? "";
    return { name, caption, picture: publish(picture, site, "pictures"), files };
  };
  writeFileSync(join(site, "gallery.json"), JSON.stringify([...names].map(example)));
}

/** It starts at its first lesson, since what comes before is about the command. @param {string} site */
export function buildTutorial(site) {
  const manual = readFileSync("docs/tutorial.md", "utf8");
  const marked = new Marked({
    walkTokens(token) {
      if (token.type === "image") token.href = publish(join("docs", token.href), site, "pictures");
    },
    renderer: {
      // The rest of the manual is not on the site.
      link({ tokens }) {
        return this.parser.parseInline(tokens);
      },
    },
  });
  writeFileSync(join(site, "tutorial.html"), marked.parse(manual.slice(manual.indexOf("\n## ")), { async: false }));
}
