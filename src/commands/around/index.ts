import type { Area } from '../framework';
import { blame, toggleBlame } from './blame';
import { argoSync, managedBy, reconcile } from './managers';
import { related, report, showMap, showTimeline, timeline } from './surroundings';

export const around: Area = {
  title: 'Around an object',
  commands: [
    related,
    showMap,
    timeline,
    showTimeline,
    report,
    blame,
    toggleBlame,
    managedBy,
    reconcile,
    argoSync,
  ],
  activationEvents: ['onWebviewPanel:kubeops.map', 'onWebviewPanel:kubeops.timeline'],
};
