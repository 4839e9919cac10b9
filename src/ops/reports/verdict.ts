import type { ObjectWrite } from '../around';
import { namedAs, namedKey, type Lookup } from '../cluster';
import { causeInWords, sentence, type Finding, type Verdict } from '../health';
import { age, groupBy, NAMESPACE, sameKind, type KubeObject } from '../model';
import { dim, link, section, table, toneOf } from './layout';
import type { Block, PageAction, Phrase, Section, Tone } from './sections';

/** What takes further reads, and so comes a moment after the verdict. */
export interface Background {
  /** The last lines of logs, by `logKeyOf`. */
  readonly logs: ReadonlyMap<string, readonly string[]>;
  readonly changes: readonly ObjectWrite[];
  readonly remedies: readonly PageAction[];
}

export const logKeyOf = ({ ref, logs }: Finding) => `${namedKey(ref)} ${logs?.container ?? ''}`;

const WITHOUT_FINDINGS: Partial<Record<Verdict['health']['state'], string>> = {
  ready: 'Nothing is wrong.',
  unknown: 'No problem was found in what could be checked.',
};

function pointerToWarning(sections: readonly Section[]): string | undefined {
  const warning = sections.find(
    ({ title, blocks }) =>
      title && blocks.some((each) => each.type === 'note' && each.tone === 'warning'),
  );
  return warning && `See the warning under ${warning.title}.`;
}

/**
 * The findings with their evidence, the next steps beside the first, and the changes before them.
 * `details` stand below, and may warn of what is no fault yet.
 */
export function verdictSections(
  object: KubeObject,
  { health, findings }: Verdict,
  background: Background | undefined,
  details: readonly Section[],
  lookup: Lookup,
): Section[] {
  const { logs, changes = [], remedies: actions } = background ?? {};
  if (findings.length === 0) {
    const outlook = sameKind(object, NAMESPACE)
      ? 'This says nothing of the objects in it.'
      : (pointerToWarning(details) ??
        WITHOUT_FINDINGS[health.state] ??
        'No problem was found. It may only need more time.');
    const text = [`${sentence(health.reason)} `, dim(outlook)];
    return section('', [{ type: 'note', text, tone: toneOf(health), actions }]);
  }
  const titleOf = ({ cause }: Finding) =>
    health.state === 'ready'
      ? `Note: ${causeInWords(cause)}`
      : cause.charAt(0) + causeInWords(cause).slice(1);
  const toneFor = ({ isCaveat }: Finding): Tone =>
    isCaveat ? 'dim' : health.state === 'failed' ? 'failed' : 'warning';
  const messageOf = ({ ref, message }: Finding): Phrase => {
    if (namedKey(ref) === namedKey(namedAs(object))) return [message];
    const words = message.split(/([\s,:]+|\.$|\. )/);
    const at = words.indexOf(ref.name);
    return at < 0
      ? [message, ' See ', link(lookup, ref, `${ref.kind} ${ref.name}`), '.']
      : [words.slice(0, at).join(''), link(lookup, ref), words.slice(at + 1).join('')];
  };
  const noteOf = (finding: Finding): Block => ({
    type: 'note',
    text: messageOf(finding),
    tone: toneFor(finding),
    evidence: [...finding.evidence, ...(logs?.get(logKeyOf(finding)) ?? [])],
    actions: finding === findings[0] ? actions : undefined,
  });
  return [
    ...[...groupBy(findings, titleOf)].flatMap(([title, alike]) =>
      section(title, alike.map(noteOf)),
    ),
    ...section(
      'Changes before the problem began',
      table(
        ['When', 'Object', 'Change', 'By'],
        changes.map(({ time, ref, summary, by }) => [
          `${age(time)} ago`,
          link(lookup, ref, `${ref.kind} ${ref.name}`),
          summary,
          by,
        ]),
      ),
    ),
  ];
}
