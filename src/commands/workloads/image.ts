import { answersTo } from '../../editor/ui/answers';
import { ask, pick } from '../../editor/ui/prompts';
import { labelOf } from '../../editor/ui/text';
import {
  chooseContainer,
  DEPLOYMENT,
  describeRef,
  KINDS_WITH_IMAGES,
  planSetImage,
  readImages,
} from '../../ops';
import {
  askable,
  command,
  group,
  missing,
  onRows,
  optional,
  performOne,
  reading,
  targetParam,
  text,
  writeOptions,
  type Call,
} from '../framework';
import { templateContainerArg } from './container';

const workload = targetParam({ kinds: KINDS_WITH_IMAGES, defaultKind: DEPLOYMENT });

interface NewImage {
  readonly container?: string;
  readonly image: string;
}

const imageArg = optional('image', text, 'The new image.');
const parts = group({ container: templateContainerArg, image: imageArg });

const newImage = askable<NewImage>({
  args: parts.args,
  given: () => undefined,
  ask: async (call) => askImage(call, await call.value(parts)),
  otherwise: async (call) => {
    const { container, image } = await call.value(parts);
    if (!image) throw missing('image');
    return { container, image };
  },
});

async function askImage(call: Call, given: Partial<NewImage>): Promise<NewImage> {
  const { cluster, ref } = await call.value(workload);
  const title = `Set an Image of ${describeRef(ref)} on ${await labelOf(cluster)}`;
  const containers = await reading(call, { cluster, ref }, readImages);
  const choices = containers.map((value) => ({
    label: value.name,
    description: value.init ? `${value.image} (init container)` : value.image,
    value,
  }));
  const { name, image } =
    given.container || containers.length === 1
      ? chooseContainer(ref, containers, given.container)
      : await pick(choices, {
          title,
          placeholder: 'Container',
          answers: answersTo(call.services, 'container'),
        });
  if (given.image) return { container: name, image: given.image };
  // The tag is what usually changes, so typing replaces just that.
  const tag = /:([^:/]+)$/.exec(image)?.[1] ?? image;
  const typed = await ask({
    title,
    prompt: `The image of container ${name}.`,
    value: image,
    valueSelection: [image.length - tag.length, image.length],
    check: (typed) =>
      /^\S+$/.test(typed.trim()) ? undefined : 'Enter an image name, without spaces.',
  });
  return { container: name, image: typed.trim() };
}

export const setImage = command({
  id: 'setImage',
  title: 'Set Image…',
  icon: 'package',
  summary: "Changes the image of one of a workload's containers.",
  returns: 'an Outcome',
  effect: 'write',
  menus: onRows({
    kinds: KINDS_WITH_IMAGES,
    needs: 'patch',
    section: 'change',
    order: 4,
    more: true,
  }),
  params: { target: workload, image: newImage, options: writeOptions },
  run: async ({ target: { cluster, ref }, image, options }, call) => {
    const plan = await call.work(`Reading ${describeRef(ref)}`, (signal) =>
      planSetImage(cluster, ref, image, signal),
    );
    return performOne(call, plan, { ...options, follow: true });
  },
});
