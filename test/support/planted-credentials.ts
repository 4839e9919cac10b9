// Made-up credentials in each place where people leave them, and look-alikes that are none.
import { createHash } from 'node:crypto';
import { configMap, definition, deployment, pod, secret } from './manifests';

/**
 * All comes from `seed`. Create `definition` first, and then `objects` in any namespace. No value of
 * `planted` may reach an agent, and each of `kept` must. The pod `planted-talker` prints `log`.
 */
export function plantCredentials(seed: number, group = `planted-${seed}.example.com`) {
  const planted: string[] = [];
  const kept: string[] = [];
  let drawn = 0;
  const draw = (encoding: 'hex' | 'base64') =>
    createHash('sha512').update(`${seed} ${drawn++}`).digest(encoding);
  const plant = (value: string) => (planted.push(value), value);
  const keep = (value: string) => (kept.push(value), value);
  const word = () => plant(`fake${draw('hex').slice(0, 8 + (drawn % 13))}`);
  const token = (prefix: string) => prefix + plant(`FAKE${draw('hex').slice(0, 32)}`);
  const jwt = () => `${btoa('{"alg":"none"} ')}.${word()}.${word()}`;
  const privateKey = () =>
    [
      '-----BEGIN PRIVATE KEY-----',
      ...[64, 64, 64, 24].map((length) => plant(draw('base64').slice(0, length))),
      '-----END PRIVATE KEY-----',
    ].join('\n');
  const lines = (...each: string[]) => `${each.join('\n')}\n`;

  const container = {
    env: [
      { name: 'DB_PASSWORD', value: word() },
      { name: 'apiKey', value: word() },
      { name: 'AWS_SECRET_ACCESS_KEY', value: word() },
      { name: 'DATABASE_URL', value: `postgres://shop:${word()}@${keep('db.shop:5432/orders')}` },
      { name: 'HOOK', value: `https://ci.example.com/run?token=${word()}&${keep('branch=main')}` },
      { name: 'JAVA_OPTS', value: `${keep('-Xmx512m')} -Ddb.password=${word()}` },
      { name: 'UPSTREAM', value: token('ghp_') },
      { name: 'ADMIN_PASSWORD', value: keep('$(DB_PASSWORD)') },
      { name: 'DB_PASSWORD_FILE', value: keep('/files/db') },
      { name: 'TOKEN', valueFrom: { secretKeyRef: { name: 'planted', key: keep('the-token') } } },
    ],
    command: ['sh', '-c', `login --token ${word()} ${keep('--verbose')}`],
    args: [`--password=${word()}`, '--client-secret', word(), '--token-path', keep('/files/jwt')],
  };
  const web = deployment('planted-web', { replicas: 0, container });
  const settings = configMap('planted-settings', {
    mode: keep('slow-and-steady'),
    SMTP_PASSWORD: word(),
    'app.properties': lines(keep('db.user=shop'), `db.password = ${word()} ${word()}`),
    'app.yaml': lines(
      'db:',
      `  password: "${word()}"`,
      `  ${keep('existingSecret: db-login')}`,
      '  token: |',
      `    ${word()}`,
      '  env:',
      '    - name: API_TOKEN',
      `      value: ${word()}`,
    ),
    'app.json': JSON.stringify({ clientSecret: word(), tokenPath: keep('/files/t') }, null, 2),
    'app.ini': lines('[db]', `passwd=${word()}`, keep('password_min_length=12')),
    '.env': lines(`export SECRET_KEY='${word()}'`, keep('USE_TOKEN=true')),
    'app.xml': `<db><password>${word()}</password></db>`,
    'id.pem': privateKey(),
  });
  const release = {
    apiVersion: `${group}/v1`,
    kind: 'HelmRelease',
    metadata: { name: 'planted-release' },
    spec: {
      valuesFrom: [{ kind: 'Secret', name: keep('more-values') }],
      values: {
        image: keep(`shop/token@sha256:${draw('hex').slice(0, 64)}`),
        auth: { rootPassword: word(), existingSecret: keep('root-login') },
        tls: { secretName: keep('shop-tls') },
        login: { name: 'password', value: word() },
        extraEnv: [{ name: 'SESSION_SECRET', value: word() }],
        brokers: [`amqp://shop:${word()}@queue`],
        selector: { token: keep('selected-by-token') },
      },
    },
  };
  const log = lines(
    keep('starting on port 8080'),
    `connecting to redis://:${word()}@cache:6379`,
    `GET / Authorization: Bearer ${word()}`,
    `session ${jwt()}`,
    JSON.stringify({ msg: JSON.stringify({ password: word() }), level: keep('warning-level') }),
    `level=info api_key=${word()} ${keep('took=3ms')}`,
    keep('failed to get token: connection refused'),
    '- name: DB_PASSWORD',
    `  value: ${word()}`,
    privateKey(),
    keep('ready to serve'),
  );
  // The script holds the log in a form that gives nothing away, and so plants nothing.
  const script = `echo ${Buffer.from(log).toString('hex')} | xxd -r -p; exec sleep 86400`;
  const login = secret('planted', { 'the-token': word(), other: word() });
  const objects = [web, settings, release, login, pod('planted-talker', { script })];
  return {
    definition: definition(group, 'HelmRelease'),
    ...{ objects, web, settings, release, login, log, planted, kept },
  };
}

/** The planted values that a text has, as they are or in base64. */
export function leakedIn(text: string, planted: readonly string[]): string[] {
  return planted.filter((value) => text.includes(value) || text.includes(btoa(value)));
}
