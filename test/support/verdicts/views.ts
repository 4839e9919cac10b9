// What each view says of one object, read as the editor reads it.
import { LiveLookup, mapOf, readInput, inlineSourcesOf, Verdicts } from '../../../src/ops';
import { resolveManifests } from '../../../src/ops/manifest';
import { followed, manifestsSurvey } from '../applications';
import { signal } from '../ops';

/** Opens a map. `boxes()` are those that it would draw now, of one object or else of the namespace. */
export function openMap(cluster, namespace) {
  const [live, verdicts] = [LiveLookup, Verdicts].map((Held) => new Held(cluster, () => {}));
  const judge = (object) => verdicts.ofObject(object);
  return {
    boxes: (ref?) =>
      live.look((lookup) => {
        const subject = ref ? lookup.get(ref) : namespace;
        return subject ? mapOf(subject, lookup, judge).boxes : [];
      })?.found ?? [],
    dispose: () => [live, verdicts].forEach((each) => each.dispose()),
  };
}

/** Follows an application whose source has these objects. */
export async function openApplication(context, cluster, namespace, objects) {
  const input = await readInput({ texts: inlineSourcesOf(objects) }, signal);
  const source = await resolveManifests(cluster, input, { namespace }, signal);
  const set = { application: 'shop', environment: 'dev', namespace };
  return followed(
    context,
    cluster,
    manifestsSurvey(set, async () => source),
  );
}
