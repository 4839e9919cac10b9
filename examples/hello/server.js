const { watchFile } = require('node:fs');
const { createServer } = require('node:http');

const port = process.env.PORT ?? 3000;

// A synced change takes effect without a restart, so a debugger stays attached.
const greetFile = require.resolve('./greet.js');
require(greetFile);
watchFile(greetFile, { interval: 200 }, () => delete require.cache[greetFile]);

createServer(async (request, response) => {
  const { pathname, searchParams } = new URL(request.url, 'http://localhost');
  if (pathname === '/healthz') return response.end('ok');
  if (pathname !== '/') return response.writeHead(404).end();
  try {
    const answer = await require(greetFile)(searchParams);
    console.log(`INFO ${answer.message}`);
    response.setHeader('content-type', 'application/json').end(JSON.stringify(answer, null, 2));
  } catch (error) {
    console.error(error);
    response.writeHead(500).end(String(error));
  }
}).listen(port, () => console.log(`INFO listening on http://localhost:${port}`));
