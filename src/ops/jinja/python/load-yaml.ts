import { parseAllDocuments, type ScalarTag } from 'yaml';
import { fail } from '../error';
import { Undefined, type PythonValue } from './values';

const INTEGER = /^[-+]?(?:0b[01_]+|0x[\da-fA-F_]+|0[0-7_]*|[1-9][\d_]*(?::[0-5]?\d)*)$/;
const FLOAT = /^(?:[-+]?\d[\d_]*\.[\d_]*|\.\d[\d_]*)(?:[eE][-+]\d+)?$/;

function integerOf(text: string): bigint {
  const size = text
    .replace(/[-+_]/g, '')
    .replace(/^0(?=\d)/, '0o')
    .split(':')
    .reduce((sum, part) => sum * 60n + BigInt(part), 0n);
  return text.startsWith('-') ? -size : size;
}

/** What PyYAML takes a scalar without quotes for. Unlike kubectl, it reads `y` and `1e3` as text. */
const SCALARS: readonly [tag: string, test: RegExp, resolve: (text: string) => PythonValue][] = [
  ['null', /^(?:~|null|Null|NULL|)$/, () => null],
  ['bool', /^(?:yes|Yes|YES|true|True|TRUE|on|On|ON)$/, () => true],
  ['bool', /^(?:no|No|NO|false|False|FALSE|off|Off|OFF)$/, () => false],
  ['int', INTEGER, integerOf],
  ['float', FLOAT, (text) => Number(text.replaceAll('_', ''))],
  ['float', /^[-+]?\.(?:inf|Inf|INF)$/, (text) => (text.startsWith('-') ? -Infinity : Infinity)],
  ['float', /^\.(?:nan|NaN|NAN)$/, () => NaN],
];

export const readsAsText = (plain: string) => !SCALARS.some(([, test]) => test.test(plain));

/** The documents of a text, as PyYAML loads them. `onUnsafe` gets the texts tagged `!unsafe`. */
export function loadYaml(text: string, onUnsafe?: (text: string) => void): PythonValue[] {
  const customTags: ScalarTag[] = [
    ...SCALARS.map(([name, test, resolve]) => ({
      tag: `tag:yaml.org,2002:${name}`,
      default: true,
      test,
      resolve,
    })),
    { tag: '!unsafe', resolve: (literal) => (onUnsafe?.(literal), literal) },
    { tag: '!vault', resolve: () => new Encrypted('!vault') },
  ];
  const options = { schema: 'failsafe', customTags, merge: true, uniqueKeys: false };
  return parseAllDocuments(text, { ...options, prettyErrors: false }).map((document) => {
    const [error] = document.errors;
    // What follows a colon is a quote from the text.
    if (error) fail(`${error.message.replace(/(?<=\w): .*/s, '')}.`, error.pos[0]);
    try {
      return document.toJS({ mapAsMap: true, maxAliasCount: 10_000 }) as PythonValue;
    } catch {
      return fail('An alias has no anchor or no mapping to merge, or there are too many.', 0);
    }
  });
}

export function loadOneYaml(text: string, onUnsafe?: (text: string) => void): PythonValue {
  const [value = null, ...others] = loadYaml(text, onUnsafe);
  return others.length > 0 ? fail('Expected one YAML document, but there are several.', 0) : value;
}

/** Its cipher text must not end up in a Secret as if it were the value. */
class Encrypted extends Undefined {
  override fail(): never {
    return fail('This value is encrypted with Ansible Vault, which Kube Ops cannot open.');
  }
}
