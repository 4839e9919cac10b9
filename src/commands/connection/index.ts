import type { Area } from '../framework';
import { addCluster, removeCluster } from './add-remove';
import { checkConnection, clusterInfo, listClusters, ping } from './inspect';
import { settings } from './settings';

export const connection: Area = {
  title: 'Connections',
  commands: [listClusters, ping, clusterInfo, checkConnection, addCluster, removeCluster],
  // To make them would load the layer of connections with the commands.
  get settings() {
    return settings();
  },
};
