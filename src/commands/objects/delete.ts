import { deletedBy, planDelete, type DeleteOptions } from '../../ops';
import {
  command,
  group,
  oneOf,
  onRows,
  optional,
  performOne,
  targetsParam,
  wholeNumber,
  withDefault,
  writeOptions,
} from '../framework';

const CONFIRMATION = { by: 'dialog', action: 'Delete', typeNames: true } as const;

export const deletionOptions = group<DeleteOptions>({
  propagationPolicy: withDefault(
    'propagationPolicy',
    oneOf('Background', 'Foreground', 'Orphan'),
    'Background',
    'What happens to the objects that it owns: `Background`, `Foreground` or `Orphan`.',
  ),
  gracePeriodSeconds: optional('gracePeriodSeconds', wholeNumber(), "Default: the object's own."),
});

export const deleteObjects = command({
  id: 'delete',
  title: 'Delete…',
  icon: 'trash',
  summary:
    'Deletes an object. If it does not exist, the action is `absent`, and there is no error.',
  returns: 'an Outcome',
  effect: 'write',
  rowKeys: [{ mac: 'cmd+backspace' }, 'delete', 'ctrl+d'],
  menus: onRows({ verb: 'delete', section: 'danger', order: 9 }),
  params: {
    targets: targetsParam({ verb: 'delete' }),
    how: deletionOptions,
    options: writeOptions,
  },
  run: async ({ targets, how, options }, call) => {
    const [{ cluster }] = targets;
    const refs = targets.map(({ ref }) => ref);
    const plan = await call.work(`Reading from ${cluster.alias}`, (signal) =>
      planDelete(cluster, refs, how, signal),
    );
    const review = deletedBy(plan).length > 0 ? CONFIRMATION : undefined;
    return performOne(call, plan, { ...options, review, follow: true });
  },
});
