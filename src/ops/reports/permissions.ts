// RBAC's answers as sections: what one subject may do, and who may do one thing.
import type { Grant, Grants, Holder, RbacSubject } from '../cluster';
import { describeRef, listSome, qualifiedName } from '../model';
import { ruleRows } from './details/access';
import { note, section, table } from './layout';
import type { Section } from './sections';

function opening(title: string, { unread }: Grants): Section[] {
  const gap = `You are not allowed to list ${listSome(unread.map((kind) => `${kind}s`))}, so there may be more.`;
  return section('', [
    ...note(title),
    ...note("This is RBAC's answer only. Another authorizer, such as a cloud's, may allow more."),
    ...note(unread.length > 0 ? gap : undefined),
  ]);
}

const describeSubject = (subject: RbacSubject) => `${subject.kind} ${qualifiedName(subject)}`;

/** A list of resources can be longer than the window is wide. */
function verbsFirst([resources = '', names = '', verbs = '']: readonly string[]): string[] {
  return [verbs, names ? `${resources} (only ${names})` : resources];
}

/** What is given to a subject by name comes before what it has through a group. */
export function grantSections(title: string, given: Grants): Section[] {
  const isByGroup = ({ subjects }: Grant) => Number(subjects.every(({ kind }) => kind === 'Group'));
  const sections = given.grants
    .toSorted((a, b) => isByGroup(a) - isByGroup(b))
    .flatMap(({ binding, role, subjects, rules }) => {
      const to = subjects.map(describeSubject).join(', ');
      const absence = rules === null ? 'That role does not exist.' : 'That role was not read.';
      return section(describeRef(binding), [
        ...note(`Gives ${role.kind} ${role.name} to ${to}.`),
        ...(rules?.length
          ? table(['Verbs', 'Resources'], ruleRows(rules).map(verbsFirst))
          : note(rules ? 'That role has no rules.' : absence)),
      ]);
    });
  const none = section('', note('No binding was found that names it.'));
  return [...opening(title, given), ...(sections.length > 0 ? sections : none)];
}

export function holderSections(title: string, all: Grants, holders: readonly Holder[]): Section[] {
  const isPartly = holders.some(({ onlyNames }) => onlyNames);
  const rows = holders.map(({ subject, binding, role, onlyNames = [] }) => [
    describeSubject(subject),
    `${binding.kind} ${binding.name}`,
    `${role.kind} ${role.name}`,
    ...(isPartly ? [onlyNames.join(', ')] : []),
  ]);
  const columns = ['Subject', 'Binding', 'Role', ...(isPartly ? ['Only for'] : [])];
  return [
    ...opening(title, all),
    ...section('', rows.length > 0 ? table(columns, rows) : note('No binding allows it.')),
  ];
}
