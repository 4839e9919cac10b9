import { checkReleaseName } from '../helm';

const LONGEST_NAME = 53;

/**
 * By environment: the name of its release, where the application's own name will not do. `places`
 * has the same text for environments that go to the same cluster and namespace.
 */
export function releaseNamesFor(
  application: string,
  places: ReadonlyMap<string, string>,
): Map<string, string> {
  const names = new Map<string, string>();
  for (const [environment, place] of places) {
    const isShared = [...places.values()].filter((each) => each === place).length > 1;
    if (!isShared && !checkReleaseName(application)) continue;
    const ending = isShared ? `-${environment.slice(0, 20)}` : '';
    let name = nameFrom(application, ending);
    for (let number = 2; isShared && [...names.values()].includes(name); number++)
      name = nameFrom(application, `${ending}-${number}`);
    names.set(environment, name);
  }
  return names;
}

function nameFrom(start: string, ending: string): string {
  const words = `${start.slice(0, LONGEST_NAME - ending.length)}${ending}`.toLowerCase();
  return words.match(/[a-z\d]+/g)?.join('-') ?? 'release';
}
