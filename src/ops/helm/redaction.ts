// Helm and the server quote values in their errors, and any value may be a password.
import { readdir } from 'node:fs/promises';
import { basename, join } from 'node:path';
import { readTextFile, readVariables } from '../manifest';
import { hiderOf, leavesOf, SECRET_MASK, toOpsError, type OpsError } from '../model';
import { runHelm, type Helm } from './program';
import type { HelmChart } from './record';

/** A shorter value is rarely a secret, and is often a word that the message needs. */
const SHORTEST_HIDDEN = 6;
/** A value such as `service` must not hide which template an error is in. */
const TEMPLATE_PATH = /\/(?:templates|charts)\/[\w./-]+\.(?:ya?ml|json|tpl|txt)/;
const SUPPORTED_VALUES = /supported values: "[^"]*"(?:, "[^"]*")*/;
/** Where helm and the server name an object: `Service "web"`, `resource Job/shop/migrate`. */
const NAME = /(?<=\w ")[\w.:-]+(?=")|(?<=\b(?:object|resource|job|pod|name:) )[\w./-]+(?=[\s:,])/;
const MAY_BE_PUBLIC = new RegExp(
  `${TEMPLATE_PATH.source}|${SUPPORTED_VALUES.source}|(?<name>${NAME.source})`,
  'g',
);
const BASE64 = /[\w+/-]{8,}={0,2}/g;
/** What starts a line's value, or one in brackets: a dash or a key. */
const BEFORE_A_VALUE = /^[\s-]*(?:(?:[\w./-]+|"[^"]*"|'[^']*'):(?:\s+|$))?/;
const IN_BRACKETS = /[{[,]\s*(?:(?:[\w./-]+|"[^"]*"):\s*)?|[}\]]/;

/** Everywhere that one run of helm takes values from. */
export interface ValueSources {
  readonly chart?: HelmChart;
  readonly version?: string;
  readonly files?: readonly string[];
  readonly texts?: readonly string[];
  readonly parsed?: unknown;
}

/**
 * All that may be a value in a text, whether or not it is valid YAML. Helm reads texts that our parser
 * refuses, and quotes from those that it refuses itself.
 */
function valuesInText(text: string): string[] {
  return text
    .split(/\r\n?|\n/)
    .filter((line) => !/^\s*#/.test(line))
    .map((line) => line.replace(BEFORE_A_VALUE, '').trim())
    .flatMap((rest) => (/^[{[]/.test(rest) ? rest.split(IN_BRACKETS) : rest))
    .flatMap((value) => [value, value.replace(/\s+#.*/, '')])
    .map((value) => value.trim().replace(/^[*&!"']+|["',]+$/g, ''))
    .filter((value) => value !== '');
}

/** The encoded text may start anywhere in the token. */
function decodingsOf(token: string): string[] {
  return [0, 1, 2, 3].map((start) => Buffer.from(token.slice(start), 'base64').toString());
}

/** Takes the values out of what is said about one run. It reads them only once something was said. */
export class Redactor {
  /** Those of the Secrets that helm has read or sent. A chart can generate one, or look it up. */
  readonly seenSecretValues: string[][] = [];
  /** The kinds, namespaces and names of the objects that helm has read or sent, which are no secret. */
  readonly names = new Set<string | undefined>();
  #given?: Promise<string[]>;

  constructor(
    private readonly helm: Helm,
    private readonly sources: ValueSources,
    private readonly signal: AbortSignal,
  ) {}

  async texts(texts: readonly string[]): Promise<string[]> {
    if (texts.length === 0) return [];
    const given = await (this.#given ??= this.#read());
    const decoded = texts.flatMap((text) => text.match(BASE64) ?? []).flatMap(decodingsOf);
    const hide = hiderOf([...given, ...this.seenSecretValues.flat()], [...texts, ...decoded]);
    const hideEncoded = (token: string) =>
      decodingsOf(token).some((each) => hide(each) !== each) ? SECRET_MASK : token;
    return texts.map((text) =>
      this.#outsidePublicParts(text, (part) => hide(part.replace(BASE64, hideEncoded))),
    );
  }

  #outsidePublicParts(text: string, hide: (part: string) => string): string {
    let [result, end] = ['', 0];
    for (const { 0: found, index, groups } of text.matchAll(MAY_BE_PUBLIC)) {
      if (groups?.name?.split('/').some((part) => !this.names.has(part))) continue;
      result += hide(text.slice(end, index)) + found;
      end = index + found.length;
    }
    return result + hide(text.slice(end));
  }

  /** The server's own account is dropped, as it repeats the message. */
  async error(thrown: unknown): Promise<OpsError> {
    const error = toOpsError(thrown);
    if (error.code !== 'Failed' && !error.status) return error;
    const [message] = await this.texts([error.message]);
    return error.with({ status: error.status && { code: error.status.code } }, message);
  }

  async #read(): Promise<string[]> {
    const { chart, files = [], texts = [], parsed } = this.sources;
    const read = await Promise.allSettled([
      ...files.map((file) => readTextFile(file)),
      ...(typeof chart === 'string' ? await this.#defaultsOf(chart) : []),
    ]);
    const all = [...texts, ...read.flatMap((each) => ('value' in each ? each.value : []))];
    // Only a parser knows what an escape or a folded line comes to.
    const values = await Promise.allSettled(
      all.map(async (text) => readVariables({ text }, { isLenient: true })),
    );
    const known = [parsed, typeof chart === 'object' && chart.values];
    return [
      ...all.flatMap(valuesInText),
      ...leavesOf([known, values.map((each) => 'value' in each && each.value)]),
    ].filter(({ length }) => length >= SHORTEST_HIDDEN);
  }

  async #defaultsOf(chart: string): Promise<Promise<string>[]> {
    const { helm, signal, sources } = this;
    const shown = (name: string, flags: string[] = []) =>
      runHelm(helm, { args: () => ['show', 'values', ...flags, '--', name] }, { signal });
    const below = await readdir(chart, { recursive: true }).catch(() => undefined);
    if (!below) return [shown(chart, sources.version ? [`--version=${sources.version}`] : [])];
    return below.flatMap((name) => {
      if (basename(name) === 'values.yaml') return [readTextFile(join(chart, name))];
      return name.endsWith('.tgz') ? [shown(join(chart, name))] : [];
    });
  }
}
