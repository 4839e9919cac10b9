import {
  certificatesIn,
  count,
  isNearItsEnd,
  type Certificate,
  type ConfigMap,
  type Secret,
} from '../../model';
import { fields, moment, note, section, someLines, table, type ReportCell } from '../layout';
import type { Block, Section } from '../sections';

/** A longer value starts folded. */
const MOST_OPEN_LINES = 20;
const LONGEST_INLINE_VALUE = 200;

const sizeOf = (value: string, encoding: BufferEncoding) =>
  count(Buffer.byteLength(value, encoding), 'byte');

function encodedSizes(data: Record<string, string> | undefined): ReportCell[][] {
  return Object.entries(data ?? {}).map(([key, value]) => [key, sizeOf(value, 'base64')]);
}

export function configMapDetails({ data = {}, binaryData, immutable }: ConfigMap): Section[] {
  const isShort = (value: string) => value.length <= LONGEST_INLINE_VALUE && !value.includes('\n');
  const entries = Object.entries(data);
  const rows = [
    ...entries.map(([key, text]): ReportCell[] => [
      key,
      sizeOf(text, 'utf8'),
      isShort(text) ? { text, style: 'code' } : { text: 'shown below', tone: 'dim' },
    ]),
    ...encodedSizes(binaryData).map((row): ReportCell[] => [
      ...row,
      { text: 'binary', tone: 'dim' },
    ]),
  ];
  const files = entries
    .filter(([, value]) => !isShort(value))
    .flatMap(([key, value]) => {
      const lines = someLines(value);
      const isFolded = lines.length > MOST_OPEN_LINES;
      return section(`Key ${key}`, [{ type: 'code', text: lines.join('\n') }], { isFolded });
    });
  return [
    ...section('ConfigMap', fields([['Immutable', immutable ? 'yes' : undefined]])),
    ...dataSection(['Key', 'Size', 'Value'], rows),
    ...files,
  ];
}

export function secretDetails(secret: Secret): Section[] {
  const { type, data, immutable } = secret;
  return [
    ...section(
      'Secret',
      fields([
        ['Type', type],
        ['Immutable', immutable ? 'yes' : undefined],
      ]),
    ),
    ...certificateSections(secret),
    ...dataSection(['Key', 'Size'], encodedSizes(data)),
  ];
}

function dataSection(columns: readonly string[], rows: readonly ReportCell[][]): Section[] {
  const blocks = rows.length > 0 ? table(columns, rows) : note('None');
  return section('Data', blocks, { count: rows.length });
}

function certificateSections(secret: Secret): Section[] {
  const chain = certificatesIn(secret);
  if (chain.length === 0 && secret.type === 'kubernetes.io/tls')
    return section('Certificate', note('tls.crt holds no PEM certificate.', 'warning'));
  return chain.flatMap((certificate, index) => {
    const { subject, names, issuer, notBefore, notAfter } = certificate;
    const warnings = validityNote(certificate, Date.now());
    const facts = fields([
      ['Subject', subject],
      ['Names', ...names],
      ['Issuer', issuer],
      ['Valid from', moment(notBefore)],
      ['Valid until', moment(notAfter)],
    ]);
    const title = index === 0 ? 'Certificate' : `Certificate ${index + 1} of the chain`;
    return section(title, [...warnings, ...facts], { isFolded: index > 0 && !warnings[0] });
  });
}

function validityNote(certificate: Certificate, now: number): Block[] {
  if (Date.parse(certificate.notAfter) < now) return note('It has expired.', 'failed');
  if (Date.parse(certificate.notBefore) > now) return note('It is not valid yet.', 'warning');
  return isNearItsEnd(certificate, now) ? note('It expires soon.', 'warning') : [];
}
