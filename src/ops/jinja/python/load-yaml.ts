import { Composer, Lexer, Parser, type CST, type ScalarTag } from 'yaml';
import { AliasBudget, checkYamlLimits, MAX_DEPTH, pastingFault, TOO_DEEP } from '../../model';
import { fail } from '../error';
import { spend } from '../limits';
import { Undefined, type PythonValue } from './values';

const STEPS_OF_A_TOKEN = 4;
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
  spend(text.length / 16);
  const composer = new Composer({ schema: 'failsafe', customTags, merge: true, uniqueKeys: false });
  const aliases = new AliasBudget();
  return Array.from(composer.compose(tokensOf(text)), (document) => {
    const [error] = document.errors;
    if (error) {
      const [offset] = error.pos;
      // What follows a colon is a quote from the text.
      fail(pastingFault(text, offset) ?? `${error.message.replace(/(?<=\w): .*/s, '')}.`, offset);
    }
    const [start, , end] = document.range;
    checkYamlLimits(document.contents, aliases.startDocument(end - start), fail);
    try {
      return document.toJS({ mapAsMap: true, maxAliasCount: -1 }) as PythonValue;
    } catch {
      return fail('The merge key << takes a map or a list of maps.', start);
    }
  });
}

function* tokensOf(text: string): Generator<CST.Token> {
  const parser = new Parser();
  for (const lexeme of new Lexer().lex(text)) {
    spend(STEPS_OF_A_TOKEN);
    yield* parser.next(lexeme);
    if (parser.stack.length > MAX_DEPTH + 2) fail(TOO_DEEP, parser.offset - 1);
  }
  yield* parser.end();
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
