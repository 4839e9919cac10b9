import { expect, test } from 'vitest';
import { clientName } from '../../src/editor/agents/agent';
import { windowsFor } from '../../src/mcp/windows';

const windows = [
  { socket: 'repository', folders: ['/code'] },
  { socket: 'shop, in front', folders: ['/docs', '/code/shop'] },
  { socket: 'shop, behind', folders: ['/code/shop'] },
  { socket: 'shopping', folders: ['/code/shopping'] },
];

test.for([
  [['/code/shop/k8s'], ['shop, in front', 'shop, behind', 'repository']],
  [['/code/shopping'], ['shopping', 'repository']],
  [['/code/..shop'], ['repository']],
  [
    ['/docs', '/code/shopping'],
    ['shop, in front', 'shopping', 'repository'],
  ],
  [['/'], []],
])('an agent in %j tries the windows %j', ([places, sockets]) => {
  expect(windowsFor(windows, places).map(({ socket }) => socket)).toEqual(sockets);
});

test.for([
  ['claude-code', 'claude-code'],
  ['x): Read only\n$(check) (', 'x Read only check'],
  ['a'.repeat(500), 'a'.repeat(40)],
  [undefined, 'MCP client'],
])('a client that calls itself %j is shown as %j', ([given, shown]) => {
  expect(clientName(given)).toBe(shown);
});
