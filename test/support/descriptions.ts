import { Describer, descriptionAsText, Throttler } from '../../src/ops';
import { signal } from './ops';

/** Follows an object as its page does. `latest()` is the description, and `text()` what Copy as Text gives. */
export function openDescription(cluster, ref, choices = {}) {
  let latest;
  let isVisible = true;
  const subject = { cluster: cluster.alias, ...ref };
  const draws = new Throttler(() => {
    if (isVisible) latest = describer.describe(subject, choices) ?? latest;
  }, 50);
  const draw = () => draws.request();
  const history = { forward: async () => undefined, ownChanges: async () => [] };
  const describer = new Describer(cluster, async () => [], history, draw);
  cluster.discovery.resources(signal).then(draw, draw);
  return {
    latest: () => latest,
    text: () => (latest ? descriptionAsText(latest) : ''),
    hide() {
      isVisible = false;
      describer.pause();
    },
    reveal() {
      isVisible = true;
      draw();
    },
    dispose() {
      draws.dispose();
      describer.dispose();
    },
  };
}
