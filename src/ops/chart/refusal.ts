// The server's refusal of a chart's object, on the line of the template that made the field.
import { isChart } from '../helm';
import { doubtAbout, locateServerMessages, locationAt, scanManifests } from '../manifest';
import { OpsError, sameKind, valueAt } from '../model';
import { ChartChecker } from './checker';
import { printedParts } from './trace';

interface Rendered {
  readonly chart?: string;
  readonly valueFiles?: readonly string[];
  /** What helm made of the saved files. */
  readonly rendered?: string;
}

/** A refusal that helm has passed on has lost its list of causes, but its message starts with the first. */
const FIRST_CAUSE = / is invalid: \[?([\w.[\]/-]+): ([^]*)/;

/** Gives the error a `location` and a `reason`. Any other error, and one that cannot be placed, stays as it is. */
export async function placeRefusal(
  error: unknown,
  { chart, valueFiles = [], rendered = '' }: Rendered,
  signal: AbortSignal,
): Promise<unknown> {
  if (!(error instanceof OpsError) || !error.ref || !error.status || !chart || !isChart(chart))
    return error;
  const { ref, message } = error;
  const inputs = { valueFiles, unsaved: new Map<string, string>() };
  const values = await new ChartChecker(chart).read(inputs).catch(() => undefined);
  for (const { text, template, placeOf } of values ? printedParts(values, rendered) : []) {
    if (template.isPacked || !text.includes(ref.name)) continue;
    const manifest = (await scanManifests({ text }, signal)).manifests.find(({ object }) => {
      const [name, namespace] = ['name', 'namespace'].map((key) =>
        valueAt(object, ['metadata', key]),
      );
      return (
        sameKind(object, ref) &&
        name === ref.name &&
        (!namespace || !ref.namespace || namespace === ref.namespace)
      );
    });
    if (!manifest) continue;
    const [, field, cause] = FIRST_CAUSE.exec(message) ?? [];
    const refusal = {
      code: error.code,
      message: message.replace(/^Nothing was changed\. /, ''),
      causes: [{ field, message: cause }],
    };
    const [said] = await locateServerMessages(manifest, { error: refusal, warnings: [] });
    if (!said) continue;
    const place = placeOf(said);
    const reason = said.message + doubtAbout(place, '');
    return error.with({ location: locationAt(template, place.start), reason });
  }
  return error;
}
