// Registers the commands, and keeps the language server running.
import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";
import { openPreview } from "./preview.js";

/** @type {LanguageClient | undefined} */
let client;
/** Restarts take turns, so that no server is left behind. */
let turn = Promise.resolve();

const program = () => vscode.workspace.getConfiguration("rts").get("path", "") || "rts";

async function stop() {
  if (client?.isRunning()) await client.dispose().catch(() => {});
  client = undefined;
}

/** @param {vscode.LogOutputChannel} outputChannel */
async function start(outputChannel) {
  if (!vscode.workspace.isTrusted) return;
  const documentSelector = ["file", "untitled"].map((scheme) => ({ scheme, language: "rts" }));
  client = new LanguageClient("rts", "rts", { command: program(), args: ["lsp"] }, { documentSelector, outputChannel });
  await client.start().catch(() => {
    vscode.window.showErrorMessage(`\`${program()} lsp\` did not start. Install rts, or give its place in the setting rts.path.`);
  });
}

/** @param {vscode.ExtensionContext} context */
export function activate(context) {
  const log = vscode.window.createOutputChannel("rts", { log: true });
  const restart = () => (turn = turn.then(stop).then(() => start(log)));
  context.subscriptions.push(
    log,
    vscode.commands.registerCommand("rts.restart", restart),
    vscode.commands.registerCommand("rts.preview", (uri) => openPreview(program(), uri, log, context.subscriptions)),
    vscode.workspace.onDidGrantWorkspaceTrust(restart),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("rts.path") && restart()),
  );
  restart();
}

export const deactivate = () => turn.then(stop);
