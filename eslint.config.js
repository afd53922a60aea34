import js from "@eslint/js";
import globals from "globals";

export default [
  { ignores: ["target/", "editors/vscode/dist/"] },
  js.configs.recommended,
  { files: ["src/**"], languageOptions: { globals: globals.browser } },
  { files: ["editors/playground/src/**"], languageOptions: { globals: { ...globals.browser, ...globals.worker } } },
  { files: ["editors/*.js", "editors/playground/build/**", "editors/vscode/**"], languageOptions: { globals: globals.node } },
  // The type checker knows the names that tree-sitter provides.
  { files: ["editors/tree-sitter/**"], rules: { "no-undef": "off" } },
  { files: ["tests/**", "benches/**"], languageOptions: { globals: { ...globals.node, ...globals.browser } } },
];
