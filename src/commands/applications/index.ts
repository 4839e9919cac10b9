import * as z from 'zod';
import { APPLICATIONS_SETTING, applicationSchema } from '../../ops';
import { APPLICATIONS_VIEW } from '../../tree/view-ids';
import type { Area } from '../framework';
import { addApplication } from './add';
import {
  applicationStatus,
  compareEnvironmentsCommand,
  connectEnvironment,
  listApplications,
  showApplicationLogs,
  showApplicationMap,
} from './inspect';
import { applyAgain, applyApplication, deleteApplication, diffApplication } from './ship';

export const applications: Area = {
  title: 'Applications',
  commands: [
    addApplication,
    applyApplication,
    applyAgain,
    diffApplication,
    listApplications,
    applicationStatus,
    compareEnvironmentsCommand,
    showApplicationLogs,
    showApplicationMap,
    connectEnvironment,
    deleteApplication,
  ],
  settings: {
    [APPLICATIONS_SETTING]: {
      markdownDescription:
        "The workspace's applications by name, each with its `source` and its `environments`.",
      type: 'object',
      default: {},
      scope: 'resource',
      restricted: true,
      get additionalProperties() {
        const { $schema, ...application } = z.toJSONSchema(applicationSchema());
        return application;
      },
    },
  },
  views: [
    {
      id: APPLICATIONS_VIEW,
      name: 'Applications',
      when: 'workspaceFolderCount > 0',
      visibility: 'collapsed',
    },
  ],
  contributes: {
    viewsWelcome: [
      {
        view: APPLICATIONS_VIEW,
        contents:
          'Deploy a folder of manifests, a kustomization or a chart to its environments.\n[Add Application…](command:kubeops.addApplication)',
      },
    ],
  },
};
