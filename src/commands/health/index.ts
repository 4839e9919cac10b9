import { REPORT_LANGUAGE } from '../../editor/health/reports';
import type { Area } from '../framework';
import { describeCommand, diagnoseCommand, showEventsCommand } from './reports';
import { waitForCommand } from './wait-for';

export const health: Area = {
  title: 'Health',
  commands: [describeCommand, diagnoseCommand, showEventsCommand, waitForCommand],
  configurationDefaults: {
    [`[${REPORT_LANGUAGE}]`]: {
      'editor.guides.indentation': false,
      'editor.lineNumbers': 'off',
      'editor.minimap.enabled': false,
      'editor.unicodeHighlight.ambiguousCharacters': false,
    },
  },
  contributes: {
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
