import type { Area } from '../framework';
import { copyAsKubectl, copyViewAsKubectl } from './kubectl';
import { runAction } from './run';
import { ACTIONS_SETTING } from './setting';

export const actions: Area = {
  title: 'Your own commands',
  commands: [runAction, copyAsKubectl, copyViewAsKubectl],
  settings: { 'kubeops.actions': ACTIONS_SETTING },
};
