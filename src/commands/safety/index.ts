import { JOURNAL_DEFAULTS } from '../../editor/safety/journal';
import { CHANGES_VIEW } from '../../tree/view-ids';
import type { Area } from '../framework';
import { clearJournal, listChanges, showChange, undo } from './journal';
import { protectCluster } from './protect';

export const safety: Area = {
  title: 'Safety',
  commands: [protectCluster, undo, showChange, listChanges, clearJournal],
  views: [{ id: CHANGES_VIEW, name: 'Changes', visibility: 'collapsed' }],
  settings: {
    // All windows share the journal, so no workspace may turn it off or shrink it.
    'kubeops.journal.enabled': {
      type: 'boolean',
      default: JOURNAL_DEFAULTS.enabled,
      scope: 'machine',
      markdownDescription:
        'Record each change, with its objects before and after, so that it can be undone. Secret values are never recorded.',
    },
    'kubeops.journal.maxDays': {
      type: 'number',
      default: JOURNAL_DEFAULTS.maxDays,
      minimum: 1,
      scope: 'machine',
      markdownDescription: 'How many days the journal keeps a change.',
    },
    'kubeops.journal.maxMegabytes': {
      type: 'number',
      default: JOURNAL_DEFAULTS.maxMegabytes,
      minimum: 1,
      scope: 'machine',
      markdownDescription: "The journal's maximum size. Above it, the oldest changes are deleted.",
    },
  },
  contributes: {
    viewsWelcome: [
      {
        view: CHANGES_VIEW,
        when: 'config.kubeops.journal.enabled',
        contents:
          'What you change through Kube Ops is listed here, where you can compare it and undo it.',
      },
      {
        view: CHANGES_VIEW,
        when: '!config.kubeops.journal.enabled',
        contents:
          'The journal is off, so changes cannot be undone.\n[Open Settings](command:workbench.action.openSettings?%22kubeops.journal%22)',
      },
    ],
  },
};
