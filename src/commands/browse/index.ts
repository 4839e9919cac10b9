import { NO_CLUSTERS } from '../../tree/clusters';
import { PINNED_KINDS } from '../../tree/pinned-kinds';
import { CLUSTERS_VIEW } from '../../tree/view-ids';
import type { Area } from '../framework';
import { addFavourite, removeFavourite } from './favourites';
import { clearFilter, filter } from './filter';
import { goToResource, reveal } from './navigate';
import { pinKind, unpinKind } from './pins';
import { activateRow, clearRecent, copyName, refresh, showOutput } from './view';
import { getStarted, walkthrough } from './walkthrough';

export const browse: Area = {
  title: 'The tree',
  commands: [
    goToResource,
    reveal,
    refresh,
    filter,
    clearFilter,
    addFavourite,
    removeFavourite,
    pinKind,
    unpinKind,
    copyName,
    showOutput,
    clearRecent,
    getStarted,
    activateRow,
  ],
  settings: {
    [PINNED_KINDS]: {
      type: 'array',
      items: { type: 'string' },
      default: [],
      scope: 'application',
      markdownDescription:
        'The kinds that the tree lists first, such as `Pod` or `Certificate.cert-manager.io`. **Pin Kind** on the row of a kind adds one.',
    },
  },
  views: [{ id: CLUSTERS_VIEW, name: 'Clusters', initialSize: 10 }],
  contributes: {
    walkthroughs: [walkthrough],
    viewsWelcome: [
      {
        view: CLUSTERS_VIEW,
        when: NO_CLUSTERS,
        contents: [
          'No cluster is set up. Kube Ops looked for a kubeconfig, for its own settings and for K8S_AUTH_* variables.',
          '[Add Cluster](command:kubeops.addCluster)',
          'Or [name a kubeconfig in Settings](command:workbench.action.openSettings?%22kubeops.kubeconfig%22).',
          'New here? [Take the tour](command:kubeops.getStarted).',
        ].join('\n'),
      },
    ],
  },
};
