import { fail } from '../error';
import { refuseIfTooLong } from '../limits';
import { takes, type Table } from '../python/signature';
import {
  dictOf,
  dictItemsOf,
  Instance,
  wholeOf,
  type Callable,
  type Keywords,
  type PythonValue,
} from '../python/values';

const dict = ([entries = []]: readonly PythonValue[], keywords: Keywords) =>
  new Map([...dictItemsOf(entries), ...keywords]);

const lookup: Callable = () =>
  fail(
    'A template cannot read files or the environment, so lookups are not available.',
    undefined,
    "Put the value into the template's variables.",
  );

export const GLOBALS: Table = {
  cycler: (items) => {
    let position = 0;
    const attributes = dictOf({
      current: items[0] ?? null,
      next: () => moveTo(position + 1),
      reset: () => (moveTo(0), null),
    });
    const moveTo = (next: number): PythonValue => {
      const left = items[position] ?? null;
      position = next % items.length;
      attributes.set('current', items[position] ?? null);
      return left;
    };
    return new Instance('Cycler', attributes);
  },
  dict,
  joiner: takes('sep?', (joint = ', ') => {
    let calls = 0;
    return () => (calls++ > 0 ? joint : '');
  }),
  lookup,
  namespace: (args, keywords) => new Instance('Namespace', dict(args, keywords)),
  q: lookup,
  query: lookup,
  range: takes('start stop? step?', (...bounds) => {
    const [start = 0, stop = 0, step = 1] = (bounds.length > 1 ? bounds : [0n, ...bounds]).map(
      wholeOf,
    );
    const length = Math.ceil((stop - start) / (step || fail('The step cannot be zero.')));
    refuseIfTooLong(length, 'list');
    return Array.from({ length }, (_, index) => BigInt(start + index * step));
  }),
};
