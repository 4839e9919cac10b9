import { resolve } from 'node:path';
import * as z from 'zod';
import type { IgnoreOptions } from '../manifest';
import {
  APPLICATIONS_SETTING,
  groupBy,
  listSome,
  OpsError,
  toPlainJson,
  writtenPath,
  type ApplySet,
} from '../model';

/** One environment of one application. Its paths are absolute. */
export interface Environment extends ApplySet, IgnoreOptions {
  /** An alias. */
  readonly cluster: string;
  readonly source: string;
  readonly variables?: string;
  readonly values: readonly string[];
  readonly release: string;
}

export interface Application {
  readonly name: string;
  /** What its environments share. Those with a source of their own may build on it. */
  readonly source?: string;
  readonly environments: readonly Environment[];
  /** What is wrong with its setting. It then has no environments. */
  readonly fault?: OpsError;
}

/** It is made on first use, as a workspace without applications need not load zod. */
export function applicationSchema() {
  const name = (description: string) => z.string().min(1).describe(description);
  const list = (description: string) => z.array(z.string()).optional().describe(description);
  const source =
    'A folder of manifests or templates, a kustomization or a Helm chart, relative to the workspace folder.';
  const environment = z.strictObject({
    cluster: name('The alias. Default: default.').optional(),
    namespace: name(
      'The namespace for objects that have none, and for the record of what was applied.',
    ),
    source: name("In place of the application's.").optional(),
    variables: name("A YAML or JSON file with the templates' variables.").optional(),
    values: z
      .union([z.string(), z.array(z.string())])
      .optional()
      .describe("The chart's values files."),
    release: name("The Helm release's name. Default: the application's.").optional(),
    ignoreLabels: list('Labels that keep their live value.'),
    ignoreAnnotations: list('Annotations that keep their live value.'),
    ignoreFields: list('Fields, as JSON pointers, that keep their live value.'),
  });
  return z.strictObject({
    source: name(source).optional(),
    environments: z.record(z.string(), environment),
  });
}

/** One entry of the setting. Its paths count from `folder`. */
export interface WrittenApplication {
  readonly name: string;
  readonly written: unknown;
  readonly folder: string;
}

/** Of two with one name, the first counts. */
export function applicationsFrom(entries: readonly WrittenApplication[]): Application[] {
  return [...groupBy(entries, ({ name }) => name).values()].map(([first]) =>
    applicationFrom(first),
  );
}

function applicationFrom({ name, written, folder }: WrittenApplication): Application {
  const faulty = (path: readonly PropertyKey[], message: string) => ({
    name,
    environments: [],
    fault: new OpsError(
      'InvalidConfig',
      `${[APPLICATIONS_SETTING, name, ...path].map(String).join('.')}: ${message}.`,
    ),
  });
  const { data, error } = applicationSchema().safeParse(toPlainJson(written));
  if (!data) return faulty(error.issues[0]?.path ?? [], error.issues[0]?.message ?? '');
  const absolute = (path: string) => resolve(folder, writtenPath(path));
  const environments: Environment[] = [];
  for (const [environment, own] of Object.entries(data.environments)) {
    const {
      cluster = 'default',
      source = data.source,
      variables,
      values = [],
      release = name,
    } = own;
    if (!source)
      return faulty(['environments', environment], 'Neither it nor its application has a "source"');
    environments.push({
      ...own,
      application: name,
      environment,
      cluster,
      release,
      source: absolute(source),
      variables: variables && absolute(variables),
      values: [values].flat().map(absolute),
    });
  }
  return { name, source: data.source && absolute(data.source), environments };
}

export function requireEnvironment(
  { name, environments }: Application,
  wanted: string,
): Environment {
  const found = environments.find(({ environment }) => environment === wanted);
  if (found) return found;
  const known = listSome(environments.map(({ environment }) => environment)) || 'none';
  throw new OpsError(
    'NotFound',
    `The application ${name} has no environment "${wanted}". It has ${known}.`,
  );
}
