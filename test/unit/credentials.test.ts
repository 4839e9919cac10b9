import { describe, expect, test } from 'vitest';
import { answerOf, maskedError } from '../../src/commands/agents/answer';
import { maskCredentials, maskText } from '../../src/ops';
import { LAST_APPLIED } from '../../src/ops/model';
import { leakedIn, plantCredentials } from '../support/planted-credentials';

const SEED = Number(process.env.KUBEOPS_TEST_SEED ?? 1);
const answer = (result) => answerOf(result, {}, []);

describe.each(Array.from({ length: 10 }, (_, index) => SEED + index))('with seed %i', (seed) => {
  const { objects, log, planted, kept } = plantCredentials(seed);

  test('an answer has no credential, keeps the look-alikes, and says that it masked', () => {
    const text = answer({ objects, log });
    expect(leakedIn(text, planted)).toEqual([]);
    expect(kept.filter((each) => !text.includes(each))).toEqual([]);
    expect(JSON.parse(text).cut).toContain('masked');
  });

  test('nor has what kubectl last applied, evidence, or a log with times', () => {
    const annotations = objects.map((each) => ({ [LAST_APPLIED]: `${JSON.stringify(each)}\n` }));
    const evidence = log.split('\n').map((line) => `Log: ${line}`);
    const timed = log.replace(/^/gm, '2026-01-02T03:04:05.123456789Z ');
    for (const result of [annotations, evidence, timed])
      expect(leakedIn(answer(result), planted)).toEqual([]);
  });

  test('nor has a log, wherever it is cut', () => {
    const lines = log.split(/(?<=\n)/);
    for (let at = 0; at < lines.length; at++) {
      const [head, tail] = [lines.slice(0, at).join(''), lines.slice(at).join('')];
      expect(leakedIn(maskText(head) + maskText(tail, head), planted)).toEqual([]);
    }
    const key = lines.slice(-7);
    for (let from = 0; from < 5; from++)
      expect(leakedIn(maskText(key.slice(from).join('')), planted)).toEqual([]);
  });

  test('masking twice changes nothing more', () => {
    const once = maskCredentials({ objects, log });
    expect(maskCredentials(once)).toEqual(once);
  });
});

test('an error says that it was masked, and only then', () => {
  expect(maskedError('No answer from db://u:fake@db.')).toMatch(/u:\*\*\*@db\. .*masked/);
  expect(maskedError('No answer.')).toBe('No answer.');
});

test('a text is masked before it is cut to length', () => {
  expect(answer(`password=${'fake'.repeat(20_000)}\nend`)).not.toContain('fakefake');
});

test.each([
  ['Server=db;Password=fake one;Database=shop', 'Server=db;Password=***;Database=shop'],
  ['mongodb://u:fa@ke@db:27017/x', 'mongodb://u:***@db:27017/x'],
  ['mongodb://u:fa/ke@db:27017/x', 'mongodb://u:***@db:27017/x'],
  ['u:fake@tcp(db:3306)/x', 'u:***@tcp(db:3306)/x'],
  ['curl -s -u me:fake https://x', 'curl -s -u me:*** https://x'],
  ['mysql -u root -pfake shop', 'mysql -u root -p*** shop'],
  ['{User:me Password:fake}', '{User:me Password:***}'],
  ['EnvVar{Name:"DB_PASSWORD", Value:"fa\\"ke"}', 'EnvVar{Name:"DB_PASSWORD", Value:"***"}'],
  ['args: ["--password", "fake", "-v"]', 'args: ["--password", "***", "-v"]'],
  ['password: no more fakes', 'password: ***'],
  ['\x1b[36mpassword\x1b[0m=fake', '\x1b[36mpassword\x1b[0m=***'],
  ['\x1b[2mpass\x1b[0m\x1b[2m=\x1b[0m"fa ke"', '\x1b[2mpass\x1b[0m\x1b[2m=\x1b[0m"***"'],
  ['db.password:fake', 'db.password:***'],
  ['dbpass=fake bypass=1', 'dbpass=*** bypass=1'],
  ['password=$fake_one', 'password=***'],
  ['password:\n  fake\nuser: me', 'password:\n  ***\nuser: me'],
  ['passwords:\n- fake\n- fake\nuser: me', 'passwords:\n- ***\n- ***\nuser: me'],
  ['- value: fake\n  name: DB_PASSWORD', '- value: ***\n  name: DB_PASSWORD'],
  ['DB_PASSWORD_PROD=fake', 'DB_PASSWORD_PROD=***'],
  ['said "password": "cut off', 'said "password": "***'],
])('masks %s', (text, expected) => expect(maskText(text)).toBe(expected));

test.each([
  'automountServiceAccountToken: false',
  'secretName: db\nimagePullSecret: registry\npasswordKey: admin\ntokenTTL: 5m',
  'password: ${DB_PASSWORD}\ntoken: {{ .Values.token }}\nPGPASSWORD="$DB_PASSWORD"',
  'MountVolume.SetUp failed for volume "db-secret" : secret "db" not found',
  'Secret shop/db-password: Conflict: another manager owns it',
  "Access denied for user 'shop' (using password: YES)",
  'docker login --password-stdin registry',
  'http://vault-token:8200/v1?user=a@example.com',
  'registry:5000/api-token:1.2',
  'Basic authentication failed',
  'password:\n  secretKeyRef:\n    name: db\nuser: me',
  '- name: MODE\n  value: slow\n- name: DB_PASSWORD\n  valueFrom: {}',
  '0123456789abcdef'.repeat(4),
  `-----BEGIN CERTIFICATE-----\n${'Ab'.repeat(32)}\n-----END CERTIFICATE-----`,
])('keeps %s', (text) => expect(maskText(text)).toBe(text));

test.each([
  ...['a', ' ', '\\', '\n', 'a.', 'eyJ', '://a:', ':a', 'curl ', 'password', 'password='],
  ...[
    'password="',
    'token: |\n',
    '--token ',
    'token: {{',
    'token:\n- ',
    '- value: ',
    '-----BEGIN PRIVATE KEY-----',
  ],
  '-----END PRIVATE KEY-----\n',
])('takes linear time over a megabyte of %j', (piece) => {
  const text = piece.repeat(2 ** 20 / piece.length);
  const started = process.cpuUsage();
  maskCredentials(text);
  expect(process.cpuUsage(started).user / 1e6).toBeLessThan(3);
});
