import * as vscode from 'vscode';
import { groupKind, type TypeRef } from '../ops';

const KIND_ICONS = new Map(
  Object.entries({
    'Deployment.apps': 'rocket',
    'StatefulSet.apps': 'layers',
    'DaemonSet.apps': 'type-hierarchy-sub',
    'ReplicaSet.apps': 'copy',
    Pod: 'package',
    'Job.batch': 'run',
    'CronJob.batch': 'calendar',
    Service: 'plug',
    'Ingress.networking.k8s.io': 'globe',
    ConfigMap: 'settings',
    Secret: 'key',
    ServiceAccount: 'account',
    Event: 'bell',
    PersistentVolumeClaim: 'database',
    PersistentVolume: 'database',
    'StorageClass.storage.k8s.io': 'archive',
    Node: 'server',
    Namespace: 'symbol-namespace',
    'CustomResourceDefinition.apiextensions.k8s.io': 'extensions',
  }),
);

export function kindIcon(type: TypeRef): vscode.ThemeIcon {
  return new vscode.ThemeIcon(
    KIND_ICONS.get(groupKind(type)) ?? 'symbol-misc',
    new vscode.ThemeColor('icon.foreground'),
  );
}
