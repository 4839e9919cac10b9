import { describe, expect, test } from 'vitest';
import {
  ownVariablesOf,
  targetOf,
  withVariables,
} from '../../src/editor/develop/launch-configuration';
import { findAddresses, redirect, withReplacements } from '../../src/ops/develop/local/addresses';
import { destinationFinder } from '../../src/ops/develop/local/destinations';
import { forwardKey } from '../../src/ops/develop/local/forwards';
import { localEnvironmentOf } from '../../src/ops/develop/local/rewrite';
import { lookupOf, stored } from '../support/literal-lookup';
import { service } from '../support/manifests';

const sql = { ports: [{ port: 5432 }], clusterIP: '10.0.0.7', clusterIPs: ['10.0.0.7'] };
const lookup = lookupOf([
  stored(service('db', sql)),
  stored(service('postgres', sql)),
  stored(service('api')),
  stored(service('peers', { ...sql, clusterIP: 'None', clusterIPs: [] })),
  stored(service('cache', { ports: [{ port: 6379 }] }), { namespace: 'infra' }),
  stored(service('manual', { selector: undefined })),
  stored(service('dns', { ports: [{ port: 53, protocol: 'UDP' }] })),
]);
const linksIn = (variables) =>
  findAddresses(new Map(Object.entries(variables))).map((address) => ({
    address,
    destination: destinationFinder('shop', lookup)(address),
  }));

/** Each address that can be forwarded becomes `L` and port 1. */
function rewritten(variables) {
  const replacements = linksIn(variables).flatMap(({ address, destination }) =>
    destination?.type === 'forward' ? redirect(address, 'L', 1) : [],
  );
  const of = (name) => replacements.filter(({ variable }) => variable === name);
  return Object.fromEntries(
    Object.entries(variables).map(([name, value]) => [name, withReplacements(value, of(name))]),
  );
}

describe('an address', () => {
  test.for([
    ['postgres://db:pw@db:5432/db?a=db', 'postgres://db:pw@L:1/db?a=db'],
    ['postgres://db:5432!p@ss@db/x', 'postgres://db:5432!p@ss@L:1/x'],
    ['jdbc:postgresql://db.shop.svc.cluster.local./x', 'jdbc:postgresql://L:1/x'],
    ['http://api,http://API.shop/v1', 'http://L:1,http://L:1/v1'],
    ['redis://cache.infra', 'redis://L:1'],
    ['peers-0.peers:5432,peers-1.peers.shop.svc:5432', 'L:1,L:1'],
    ['app:pw@tcp(db:5432)/app', 'app:pw@tcp(L:1)/app'],
    ['--backend=10.0.0.7:5432 -v', '--backend=L:1 -v'],
    ['user=db host=db port=5432', 'user=db host=L port=1'],
    ['Server=db,5432;Database=db', 'Server=L,1;Database=db'],
    ['Server=tcp:db,5432;Database=db', 'Server=tcp:L,1;Database=db'],
    ['jdbc:sqlserver://db:5432;password=p@api', 'jdbc:sqlserver://L:1;password=p@api'],
    ['jdbc:oracle:thin:@db:5432:shop', 'jdbc:oracle:thin:@L:1:shop'],
    ['{"url":"http://api","from":"me@db"}', '{"url":"http://L:1","from":"me@db"}'],
    ['postgres://app:pw@db,postgres/x', 'postgres://app:pw@L:1,L:1/x'],
    ['postgres://db:5432,postgres/x', 'postgres://L:1,L:1/x'],
    ['http://api,db', 'http://L:1,db'],
    ['db.shop.svc', 'L'],
  ])('is found in %s', ([value, expected]) => {
    expect(rewritten({ A: value })).toEqual({ A: expected });
  });

  test.for([
    'postgres',
    'postgres:16',
    'https://api.example.com/db',
    'http://my-api:80',
    'http://api_v2',
    'db:5432@example.com',
    'localhost:5432',
    'me@db',
    '10.0.0.70:5432',
  ])('is not found in %s', (value) => {
    expect(rewritten({ POSTGRES_USER: value })).toEqual({ POSTGRES_USER: value });
    expect(linksIn({ POSTGRES_USER: value }).filter((link) => link.destination)).toEqual([]);
  });

  test.for([
    'EMAIL_HOST_USER',
    'EMAIL_HOST_PASSWORD',
    'GHOST_ADMIN_API_KEY',
    'RABBITMQ_VHOST',
    'SPRING_RABBITMQ_VIRTUAL_HOST',
    'PROXY_HOST_HEADER',
  ])('is not looked for in %s', (name) => {
    expect(linksIn({ [name]: 'api' })).toEqual([]);
  });

  test.for(['DB_HOST_ORDERS', 'KEYCLOAK_HOST', 'USER_HOSTNAME', 'AUTH_SERVER', 'dbHost'])(
    'may be a bare name in %s',
    (name) => expect(rewritten({ [name]: 'api' })).toEqual({ [name]: 'L' }),
  );

  test.for(['DB_READ_HOST', 'DB_HOST_READ', 'DB_SERVER'])(
    'in %s is not led to another Service by a port that they share',
    (name) => {
      const variables = { DB_HOST: 'db', DB_PORT: '5432', [name]: 'postgres' };
      const links = linksIn(variables);
      const forwards = new Map(
        links.map(({ destination }, at) => [
          forwardKey(destination.to, 5432),
          { localPort: [40000, 5432][at], state: { type: 'active' } },
        ]),
      );
      const values = new Map(Object.entries(variables));
      const plan = { values, links, own: new Set(), faults: [], ofPodAddress: [] };
      const local = localEnvironmentOf(plan, forwards, undefined);
      expect(local.variables).toMatchObject({ DB_PORT: '40000', [name]: 'postgres' });
      expect(local.faults).toEqual([
        `${name} is not rewritten. It seems to share DB_PORT with DB_HOST, which leads elsewhere.`,
      ]);
    },
  );

  test('has its port in the variable beside it', () => {
    expect(rewritten({ PGHOST: 'db', PGPORT: '5432', PGUSER: 'db', PORT: '5432' })).toEqual({
      PGHOST: 'L',
      PGPORT: '1',
      PGUSER: 'db',
      PORT: '5432',
    });
  });

  test.for([
    ['http://manual', 'selects no pods'],
    ['dns:53', 'has no TCP port 53'],
    ['http://gone.infra.svc', 'Service gone does not exist'],
  ])('%s cannot be forwarded, with the reason', ([value, why]) => {
    expect(linksIn({ A: value })[0].destination.why).toContain(why);
  });
});

describe('a launch configuration', () => {
  const variables = { A: 'cluster', B: 'cluster' };

  test('keeps its own variables, in the form that its debugger takes', () => {
    const node = { type: 'pwa-node', env: { A: null } };
    expect(withVariables(node, variables).env).toEqual({ A: null, B: 'cluster' });
    const cpp = { type: 'cppdbg', environment: [{ name: 'A', value: 'own' }] };
    expect(ownVariablesOf(cpp)).toEqual(['A']);
    expect(withVariables(cpp, { B: 'cluster' }).environment).toEqual([
      { name: 'B', value: 'cluster' },
      ...cpp.environment,
    ]);
  });

  test.for([
    [{ type: 'go', console: 'externalTerminal' }, 'internalConsole'],
    [{ type: 'java' }, 'internalConsole'],
    [{ type: 'debugpy', console: 'integratedTerminal' }, 'integratedTerminal'],
    [{ type: 'lldb' }, undefined],
  ])('%j gets no variable on a command line', ([configuration, console]) => {
    expect(withVariables(configuration, variables).console).toBe(console);
  });

  test.for([
    [{ request: 'launch', kubeops: { name: 'web', connection: {} } }, 'no field "connection"'],
    [{ request: 'launch', kubeops: 'web' }, 'must be an object'],
    [{ request: 'attach', kubeops: { name: 'web' } }, '"request": "launch"'],
  ])('%j is refused', ([configuration, why]) => {
    expect(() => targetOf(configuration)).toThrow(why);
  });
});
