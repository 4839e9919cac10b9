import { CHECK_AUTOMATICALLY } from '../../editor/health/attention';
import { REPORT_LANGUAGE } from '../../editor/health/reports';
import { CHECKS_A_CLUSTER } from '../../tree/attention-view';
import { ATTENTION_VIEW } from '../../tree/view-ids';
import type { Area } from '../framework';
import { capacity, findRisksCommand, showOverview } from './overview';
import { usageHistory } from './history';
import { findProblemsCommand, problemCommands } from './problems';
import { describeCommand, diagnoseCommand, showEventsCommand } from './reports';
import { top } from './top';
import { waitForCommand } from './wait-for';

export const health: Area = {
  title: 'Health',
  commands: [
    showOverview,
    findProblemsCommand,
    findRisksCommand,
    capacity,
    describeCommand,
    diagnoseCommand,
    showEventsCommand,
    top,
    usageHistory,
    waitForCommand,
    ...problemCommands,
  ],
  settings: {
    [CHECK_AUTOMATICALLY]: {
      type: 'boolean',
      default: true,
      markdownDescription:
        'Needs Attention checks each cluster that you expand. If this is off, it checks only those that you choose with **Find Problems**.',
    },
  },
  views: [
    {
      id: ATTENTION_VIEW,
      name: 'Needs Attention',
      when: `config.${CHECK_AUTOMATICALLY} || ${CHECKS_A_CLUSTER}`,
    },
  ],
  activationEvents: ['onWebviewPanel:kubeops.object'],
  configurationDefaults: {
    [`[${REPORT_LANGUAGE}]`]: {
      'editor.guides.indentation': false,
      'editor.lineNumbers': 'off',
      'editor.minimap.enabled': false,
      'editor.unicodeHighlight.ambiguousCharacters': false,
    },
  },
  contributes: {
    viewsWelcome: [
      {
        view: ATTENTION_VIEW,
        contents:
          'What is unhealthy on a cluster shows here once you expand it.\n[Find Problems](command:kubeops.findProblems)',
      },
    ],
    languages: [{ id: REPORT_LANGUAGE, aliases: ['Kube Ops Report'] }],
    grammars: [
      {
        language: REPORT_LANGUAGE,
        scopeName: 'text.kubeops-report',
        path: './media/report.tmLanguage.json',
      },
    ],
  },
};
