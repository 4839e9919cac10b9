import { OBJECT_SCHEME, UNTITLED_SECRET_SCHEME } from '../../editor/window/subject';
import type { Area } from '../framework';
import { deleteObjects } from './delete';
import {
  applyDraft,
  discardDraft,
  hideSecret,
  open,
  openKey,
  revealSecretCommand,
} from './documents';
import { annotate, label } from './metadata';
import { patch, sendPatch } from './patch';
import { get, list, showTable } from './read';

export const objects: Area = {
  title: 'Objects',
  commands: [
    list,
    showTable,
    get,
    open,
    openKey,
    revealSecretCommand,
    hideSecret,
    applyDraft,
    discardDraft,
    patch,
    sendPatch,
    label,
    annotate,
    deleteObjects,
  ],
  activationEvents: [
    `onFileSystem:${OBJECT_SCHEME}`,
    `onFileSystem:${UNTITLED_SECRET_SCHEME}`,
    'onWebviewPanel:kubeops.table',
  ],
};
