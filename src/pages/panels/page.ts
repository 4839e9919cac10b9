import * as vscode from 'vscode';

/** The page holds nothing from a cluster: that arrives in messages, and becomes text nodes. */
export function pageHtml(webview: vscode.Webview, assets: vscode.Uri): string {
  const url = (file: string) => webview.asWebviewUri(vscode.Uri.joinPath(assets, file)).toString();
  const own = webview.cspSource;
  const policy = ["default-src 'none'", `script-src ${own}`, `style-src ${own}`, `font-src ${own}`];
  return `<!doctype html>
<html lang="en">
  <head>
    <meta charset="utf-8">
    <meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
    <link rel="stylesheet" href="${url('style.css')}">
    <title>Kube Ops</title>
  </head>
  <body>
    <script src="${url('main.js')}"></script>
  </body>
</html>`;
}
