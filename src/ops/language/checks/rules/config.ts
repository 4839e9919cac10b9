import { isSecretMask, valueAt } from '../../../model';
import { isPlaceholder } from '../../contents';
import { amountOf } from '../../values';
import { DATA_KEY, format } from '../formats';
import type { Part, Rules } from './part';

const MOST_DATA_BYTES = 2 ** 20;
const HIGHEST_PRIORITY = 1_000_000_000;
const DOCKER_CONFIG = '.dockerconfigjson';

/** One key of each list must be there. */
const KEYS_OF_TYPE = new Map([
  ['kubernetes.io/tls', [['tls.crt'], ['tls.key']]],
  ['kubernetes.io/dockerconfigjson', [[DOCKER_CONFIG]]],
  ['kubernetes.io/dockercfg', [['.dockercfg']]],
  ['kubernetes.io/basic-auth', [['username', 'password']]],
  ['kubernetes.io/ssh-auth', [['ssh-privatekey']]],
]);

const COMPUTE =
  '(?:(?:requests|limits)\\.)?(?:cpu|memory|ephemeral-storage)|(?:requests\\.)?(?:storage|hugepages-.+)';
const LIMITED = format(
  'resource',
  'cpu, memory, storage or a name with a prefix, such as nvidia.com/gpu',
  `${COMPUTE}|.+/.+`,
);
const COUNTED = format(
  'resource',
  'a name such as requests.cpu, limits.memory, pods or count/deployments.apps',
  `${COMPUTE}|.+/.+|pods|services(?:\\.nodeports|\\.loadbalancers)?|secrets|configmaps|persistentvolumeclaims|replicationcontrollers|resourcequotas`,
);

/** The bytes of each key, where they can be told. A later field wins. */
function dataOf(part: Part, encodings: Record<string, 'utf8' | 'base64'>) {
  const data = new Map<string, { bytes?: Buffer; path: readonly (string | number)[] }>();
  for (const [field, encoding] of Object.entries(encodings)) {
    part.keysMatch(field, DATA_KEY);
    for (const { value: key, path } of part.keys(field)) {
      const text = valueAt(part.object, path) ?? '';
      const isKnown = typeof text === 'string' && !isSecretMask(text) && !isPlaceholder(text);
      data.set(key, { bytes: isKnown ? Buffer.from(text, encoding) : undefined, path });
    }
  }
  const size = [...data.values()].reduce((sum, { bytes }) => sum + (bytes?.length ?? 0), 0);
  if (size > MOST_DATA_BYTES) part.refuse('kind', `A ${part.object.kind} can hold at most 1 MiB.`);
  return data;
}

function isJson(text: string): boolean {
  try {
    return typeof JSON.parse(text) === 'object';
  } catch {
    return false;
  }
}

function limits(item: Part): void {
  const ascending = ['min', 'defaultRequest', 'default', 'max'];
  for (const [index, field] of ascending.entries()) {
    item.keysMatch(field, LIMITED);
    for (const { value: name, path } of item.keys(field)) {
      const amountIn = (other: string) => amountOf(valueAt(item.get(other), [name]));
      const above = ascending.slice(index + 1).find((other) => amountIn(other) < amountIn(field));
      if (above) item.conflict(path, `The ${field} of ${name} is above its ${above}.`);
    }
  }
  if (!/^\w.*\//.test(item.text('type') ?? ''))
    item.among('type', ['Container', 'Pod', 'PersistentVolumeClaim']);
  if (item.text('type') === 'Pod')
    for (const field of ['default', 'defaultRequest'])
      if (item.keys(field).length > 0) item.forbids(field, 'when type is Pod');
}

export const CONFIG_RULES: Rules = {
  'core.v1.ConfigMap': (map) => {
    dataOf(map, { data: 'utf8', binaryData: 'base64' });
    for (const { value, path } of map.keys('binaryData'))
      if (valueAt(map.get('data'), [value]) !== undefined)
        map.conflict(path, 'data has the same key.');
  },
  'core.v1.Secret': (secret) => {
    const data = dataOf(secret, { data: 'base64', stringData: 'utf8' });
    const type = secret.text('type') ?? '';
    const lacking = KEYS_OF_TYPE.get(type)?.find((keys) => !keys.some((key) => data.has(key)));
    if (lacking && !['data', 'stringData'].some((field) => isPlaceholder(secret.get(field))))
      secret.conflict('type', `A Secret of this type needs the key ${lacking.join(' or ')}.`);
    const { bytes, path } = (type.endsWith('/dockerconfigjson') && data.get(DOCKER_CONFIG)) || {};
    if (path && bytes && !isJson(bytes.toString()))
      secret.refuse(path, `${DOCKER_CONFIG} must be JSON.`, { code: 'conflict' });
    const account = 'kubernetes.io/service-account.name';
    if (
      type === 'kubernetes.io/service-account-token' &&
      !valueAt(secret.get('metadata.annotations'), [account])
    )
      secret.conflict('type', `A Secret of this type needs the annotation ${account}.`);
  },
  'core.v1.ResourceQuotaSpec': (spec) => {
    spec.keysMatch('hard', COUNTED);
    spec.amountsNotNegative('hard');
    if (amountOf(spec.get('hard.pods')) % 1 > 0)
      spec.refuse('hard.pods', 'pods must be a whole number.');
  },
  'core.v1.LimitRangeSpec': (spec) => {
    spec.unique('limit', 'limits[].type');
    spec.parts('limits[]').forEach(limits);
  },
  'scheduling.v1.PriorityClass': (part) => {
    if (
      !part.text('metadata.name')?.startsWith('system-') &&
      part.number('value') > HIGHEST_PRIORITY
    )
      part.refuse('value', `value must be at most ${HIGHEST_PRIORITY}.`);
  },
};
