import { fail } from '../error';
import { entryOf, unary, type Table } from '../python/signature';
import { strOf } from '../python/text';
import { ANSIBLE_DATA_FILTERS } from './ansible-data';
import { ANSIBLE_TEXT_FILTERS } from './ansible-text';
import { higherFilters, LIST_FILTERS, type Library } from './list-filters';
import { NUMBER_FILTERS } from './number-filters';
import { SALT_FILTERS } from './salt';
import { TESTS } from './tests';
import { TEXT_FILTERS } from './text-filters';

export type { Library };

/** Each render would give another manifest, so a preview would not show what is applied. */
const UNREPEATABLE = [
  'random',
  'shuffle',
  'random_hash',
  'random_str',
  'password_hash',
  'strftime',
];

export function libraryWith(overrides: Table): Library {
  const find = (table: Table, what: string, written: string) => {
    const name = written.replace(/^ansible\.builtin\./, '');
    const hint = UNREPEATABLE.includes(name)
      ? "A template must give the same text each time. Put the value into the template's variables."
      : undefined;
    return entryOf(table, name) ?? fail(`There is no ${what} "${name}".`, undefined, hint);
  };
  const lookup: Library = {
    filter: (name) => find(filters, 'filter', name),
    test: (name) => find(tests, 'test', name),
  };
  const filters: Table = {
    ...TEXT_FILTERS,
    ...NUMBER_FILTERS,
    ...LIST_FILTERS,
    ...higherFilters(lookup),
    ...ANSIBLE_TEXT_FILTERS,
    ...ANSIBLE_DATA_FILTERS,
    ...SALT_FILTERS,
    ...overrides,
  };
  const tests: Table = {
    ...TESTS,
    filter: unary((name) => Object.hasOwn(filters, strOf(name))),
    test: unary((name) => Object.hasOwn(tests, strOf(name))),
  };
  return lookup;
}
