const { rmSync } = require('node:fs');
const { createServer } = require('node:http');
const { json } = require('node:stream/consumers');
const vscode = require('vscode');

async function answer(request) {
  try {
    const { source, argument } = await json(request);
    // tsx wraps each function that has a name in a call of __name.
    const evaluate = new Function('require', '__name', `return (${source})`)(require, (fn) => fn);
    return JSON.stringify({ value: await evaluate(vscode, argument) });
  } catch (error) {
    return JSON.stringify({
      error: { ...error, message: error?.message ?? String(error), code: error?.code },
    });
  }
}

exports.activate = () => {
  const socket = process.env.KUBEOPS_TEST_BRIDGE;
  if (!socket) return;
  // After a reload of the window, the new extension host takes over from the old one.
  rmSync(socket, { force: true });
  createServer(async (request, response) => response.end(await answer(request))).listen(socket);
};
