import type { Area } from '../framework';
import { setImage } from './image';
import { runAgain, runNow } from './jobs';
import { pause, resume, suspend } from './pause';
import { setResources } from './resources';
import { restart } from './restart';
import { history, rollback } from './revisions';
import { scale } from './scale';

export const workloads: Area = {
  title: 'Workloads',
  commands: [
    scale,
    restart,
    setImage,
    setResources,
    pause,
    suspend,
    resume,
    history,
    rollback,
    runNow,
    runAgain,
  ],
};
