// What each view says of one object, read as the editor reads it.
import {
  LiveLookup,
  mapOf,
  readInput,
  resolveManifests,
  inlineSourcesOf,
  reportDescription,
  reportDiagnosis,
  Verdicts,
} from '../../../src/ops';
import { followed, manifestsSurvey } from '../applications';
import { signal } from '../ops';

const HEALTH_LINE = /^Health: +(\w+): (.*(?:\n {2,}.*)*)/m;

/** Opens Describe or the diagnosis. `health()` is what its text says now. */
export function openReport(report, cluster, ref) {
  const stop = new AbortController();
  let text = '';
  const options = { signal: stop.signal, show: (shown) => (text = shown), onDiagnosis() {} };
  report(cluster, ref, options).catch(() => {});
  return {
    text: () => text,
    health() {
      const [, word, reason] = HEALTH_LINE.exec(text) ?? [];
      return { state: word === 'complete' ? 'ready' : word, reason: reason?.replace(/\s+/g, ' ') };
    },
    dispose: () => stop.abort(),
  };
}

export const REPORTS = { Describe: reportDescription, 'the diagnosis': reportDiagnosis };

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
