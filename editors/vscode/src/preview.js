// A panel for each script, which shows the page of `rts watch --serve` and ends the program when it is closed.
import { basename } from "node:path";
import * as vscode from "vscode";
import { watch } from "./watch.js";

/** @type {Map<string, vscode.WebviewPanel>} */
const panels = new Map();

/** @param {vscode.Uri} address */
function page(address) {
  const url = new URL(address.toString(true));
  const href = url.href.replaceAll("&", "&amp;");
  // The preview lets only the desktop program frame it.
  const body =
    vscode.env.uiKind === vscode.UIKind.Web
      ? `<p><a href="${href}">Open the preview in a tab.</a> It runs until this panel is closed.</p>`
      : `<iframe src="${href}" title="Preview" allow="clipboard-write"></iframe>`;
  return `<!doctype html>
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; frame-src ${url.origin}; style-src 'unsafe-inline'">
<style>iframe { position: fixed; inset: 0; width: 100%; height: 100%; border: 0 }</style>
${body}`;
}

/**
 * @param {string} program
 * @param {vscode.Uri | undefined} uri By default, that of the active editor.
 * @param {vscode.LogOutputChannel} log
 * @param {vscode.Disposable[]} subscriptions
 */
export async function openPreview(program, uri, log, subscriptions) {
  const document = uri ? await vscode.workspace.openTextDocument(uri) : vscode.window.activeTextEditor?.document;
  if (!vscode.workspace.isTrusted || document?.languageId !== "rts" || document.uri.scheme !== "file") {
    vscode.window.showErrorMessage("The preview needs a saved .rts file, in a trusted workspace.");
    return;
  }
  const script = document.uri.fsPath;
  const open = panels.get(script);
  if (open) return open.reveal(undefined, true);

  const panel = vscode.window.createWebviewPanel(
    "rts.preview",
    `Preview ${basename(script)}`,
    { viewColumn: vscode.ViewColumn.Beside, preserveFocus: true },
    { enableScripts: true, retainContextWhenHidden: true, localResourceRoots: [] },
  );
  const { address, ended, stop } = watch(program, script, (line) => log.appendLine(line));
  const isOpen = () => panels.get(script) === panel;
  panels.set(script, panel);
  subscriptions.push(panel, { dispose: stop });
  panel.onDidDispose(() => {
    panels.delete(script);
    stop();
  });
  ended.then((reason) => {
    if (!isOpen()) return;
    vscode.window.showErrorMessage(reason);
    panel.dispose();
  });
  const local = await address.catch(() => undefined);
  const reachable = local && (await vscode.env.asExternalUri(vscode.Uri.parse(local)));
  if (reachable && isOpen()) panel.webview.html = page(reachable);
}
