import { optional, text } from '../framework';

/** Which container of a workload's pod template a verb changes. */
export const templateContainerArg = optional(
  'container',
  text,
  'Needed if there are several, or for an init container.',
);
