import { expect, test } from 'vitest';
import { maskCredentials, maskText } from '../../src/ops';

const FAKE = 'made-up-0-value';

test.each([
  'proxy_set_header X-Api-Key §;',
  'location / { proxy_set_header Authorization "Bearer §"; }',
  '  fastcgi_param DB_PASSWORD §;',
  'set $api_token "§";',
  'SetEnv DB_PASSWORD §',
  'HTTP_Passwd §',
  'sentinel auth-pass mymaster §',
  'user app on >§ >§ ~* +@all',
  'stats auth admin:§',
  "define('DB_PASSWORD', '§');",
  'FROM base\nENV DB_PASSWORD §\nUSER app',
  'password §',
  'machine example.com login me password §',
  'secrets:\n  db: §\n  existingSecret: login\n  more:\n    one: "§"\nmode: slow',
  'app:\n  credentials:\n    username: me\n    github: §\n  mode: slow',
  'passwords:\n  admin: §',
  'secrets: {stripe: §, name: login}',
  'jdbc:oracle:thin:scott/§@db:1521/orcl',
  'encrypt.key=§',
  'basic.auth.user.info=§',
  'STRIPE_KEY=§',
  'NEO4J_AUTH: §',
  'https://§@o1.ingest.sentry.io/1',
  'password: §',
])('masks %j', (form) => {
  const masked = form.replaceAll('§', '***');
  expect(maskText(form.replaceAll('§', FAKE))).toBe(masked);
  expect(maskText(masked)).toBe(masked);
});

test.each([
  ['postgres://app:fake@x/q@db/shop', 'postgres://app:***@db/shop'],
  ['postgres://app:fake@db/shop?user=a@b', 'postgres://app:***@db/shop?user=a@b'],
  ['ENV DB_PASSWORD madeup', 'ENV DB_PASSWORD ***'],
  ['password madeup', 'password ***'],
  ['password: open the made up door', 'password: ***'],
])('masks %j', (text, expected) => expect(maskText(text)).toBe(expected));

test.each([
  'failed to get token from server',
  'invalid password for user bob',
  'token expired\npassword required\nERROR DB_PASSWORD missing\nmissing DB_PASSWORD variable',
  'kubectl get secret db-login\nSecret shop/db\nsecret/db-password created',
  'proxy_pass http://web;\nfastcgi_pass php:9000;',
  'proxy_set_header Authorization $http_authorization;',
  'secrets:\n- name: login\nimagePullSecrets:\n  - name: registry',
  'secrets:\n  db:\n    name: login\n    key: admin',
  'SORT_KEY=a\nPARTITION_KEY=b\nPUBLIC_KEY=c\nCACHE_KEY=d',
  'ssh://git@example.com/shop',
  'nginx.ingress.kubernetes.io/auth-secret: basic-auth',
  'get the password: kubectl get secret db',
  'reading password: open /run/secrets/db: no such file or directory',
  'DB_PASSWORD: variable is not set',
  'Authorization: denied for user bob',
])('keeps %j', (text) => expect(maskText(text)).toBe(text));

test('masks the fields that their parent or their name gives away, and no reference', () => {
  const holding = (value: string) => ({
    secrets: { stripe: value, db: { name: 'login', key: 'admin' }, create: true },
    credentials: { github: value, source: 'Secret', secretRef: { name: 'a', key: 'b' } },
    app: { secrets: [{ name: 'stripe', value }] },
    account: { secrets: [{ name: 'login' }, 'other'] },
    hard: { secrets: '10' },
    data: { OPENAI_KEY: value, NEO4J_AUTH: value, SORT_KEY: 'id', 'auth-secret': value },
    annotations: {
      'nginx.ingress.kubernetes.io/auth-secret': 'basic-auth',
      'cert-manager.io/inject-ca-from-secret': 'ns/ca',
      'example.com/client-secret': value,
    },
  });
  expect(maskCredentials(holding(FAKE))).toEqual(holding('***'));
});

test.each([
  ...['a_token ', 'a_token "', ';a_token b ', 'user a on >', 'secrets:\n ', 'secrets: {a', 'a: '],
  ...['://a:b@c/', "('token', '", 'jdbc:oracle:thin:a/', 'auth a:'],
])('takes linear time over a megabyte of %j', (piece) => {
  const started = process.cpuUsage();
  maskCredentials(piece.repeat(2 ** 20 / piece.length));
  expect(process.cpuUsage(started).user / 1e6).toBeLessThan(3);
});
