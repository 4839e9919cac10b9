// Which application and which environments a file is a part of.
import { isChart } from '../helm';
import { folderOfSource, hasKustomization } from '../manifest';
import { isSameFile, isWithinFolder } from '../model';
import type { Application, Environment } from './application';

/** In the first application that has the file: the chosen environment if it has it, else the first that does. */
export function environmentOfFile(
  applications: readonly Application[],
  file: string,
  chosenFor: (application: string) => string | undefined,
): Environment | undefined {
  for (const application of applications) {
    const candidates = environmentsWith(application, file);
    const chosen = chosenFor(application.name);
    if (candidates.length > 0)
      return candidates.find(({ environment }) => environment === chosen) ?? candidates[0];
  }
  return undefined;
}

/** A values file may lie in a chart that all environments share, so the closest match counts. */
export function environmentsWith(
  { source, environments }: Application,
  file: string,
): Environment[] {
  const matches: ((environment: Environment) => boolean)[] = [
    ({ values, variables }) => [...values, variables].some((each) => isSameFile(file, each)),
    (each) => isWithinFolder(file, folderOfSource(each.source)),
    (each) => isWithinFolder(file, source) && isBuilt(each),
  ];
  return matches.map((match) => environments.filter(match)).find(({ length }) => length > 0) ?? [];
}

/** Whether a file of an environment is only an input to its build, and cannot be applied by itself. */
export function isPartOfBuild(file: string, environment: Environment): boolean {
  const { source, variables } = environment;
  return isBuilt(environment) || isSameFile(file, variables) || !isWithinFolder(file, source);
}

function isBuilt({ source }: Environment): boolean {
  const folder = folderOfSource(source);
  return hasKustomization(folder) || isChart(folder);
}
