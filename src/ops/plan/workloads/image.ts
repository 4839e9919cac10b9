import { requireObject, type Cluster } from '../../cluster';
import { describeRef, KINDS_WITH_IMAGES, OpsError, type KubeObject, type Ref } from '../../model';
import type { Plan } from '../plan';
import { planOne } from '../single';
import { placedContainers } from './containers';
import { requireKind } from './kinds';
import { templateNotices } from './template';

interface ContainerImage {
  readonly name: string;
  readonly image: string;
  readonly init: boolean;
  /** The JSON pointer of the container. */
  readonly pointer: string;
}

export async function readImages(
  cluster: Cluster,
  ref: Ref,
  signal: AbortSignal,
): Promise<ContainerImage[]> {
  return imagesOf(await readOwner(cluster, ref, signal));
}

/** `container` may be left out when there is only one, init containers aside. */
export async function planSetImage(
  cluster: Cluster,
  ref: Ref,
  { container, image }: { readonly container?: string; readonly image: string },
  signal: AbortSignal,
): Promise<Plan> {
  // The server takes such an image in a template, and then refuses every pod made from it.
  if (!/^\S+$/.test(image)) {
    throw new OpsError('InvalidArgument', `${JSON.stringify(image)} is not a valid image.`);
  }
  const before = await readOwner(cluster, ref, signal);
  const { name, pointer, image: old } = chooseContainer(ref, imagesOf(before), container);
  return planOne(cluster, 'setImage', `Set the image of ${describeRef(ref)} to ${image}`, {
    type: 'patch',
    ref,
    before,
    summary: `change the image of ${name} from ${old} to ${image}`,
    notices: templateNotices(ref, before),
    patchType: 'json',
    patch: [
      { op: 'test', path: `${pointer}/name`, value: name },
      { op: 'add', path: `${pointer}/image`, value: image },
    ],
  });
}

function readOwner(cluster: Cluster, ref: Ref, signal: AbortSignal): Promise<KubeObject> {
  requireKind(ref, KINDS_WITH_IMAGES, 'has images that can be set');
  return requireObject(cluster, ref, signal);
}

function imagesOf(object: KubeObject): ContainerImage[] {
  return placedContainers(object).map(({ name, image = '', init, path }) => ({
    name,
    image,
    init,
    pointer: `/${path.join('/')}`,
  }));
}

export function chooseContainer<T extends Pick<ContainerImage, 'name' | 'init'>>(
  ref: Ref,
  containers: readonly T[],
  wanted?: string,
): T {
  const [chosen, another] = containers.filter(({ name, init }) =>
    wanted ? name === wanted : !init,
  );
  if (chosen && !another) return chosen;
  const problem = wanted ? `has no container "${wanted}"` : 'needs "container" to say which';
  const names = containers.map(({ name }) => name).join(', ');
  throw new OpsError(
    wanted ? 'NotFound' : 'InvalidArgument',
    `${describeRef(ref)} ${problem}. Its containers are ${names}.`,
    { cluster: ref.cluster, ref },
  );
}
