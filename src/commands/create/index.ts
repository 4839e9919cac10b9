import type { Area } from '../framework';
import { createConfigMap, createSecret } from './data';
import { expose } from './expose';
import { createFromManifest, replace } from './from-manifests';
import { createNamespace } from './new-object';
import { newResource } from './starter';

export const create: Area = {
  title: 'Creating',
  commands: [
    newResource,
    createFromManifest,
    replace,
    createNamespace,
    createConfigMap,
    createSecret,
    expose,
  ],
};
