import type { IgnoreOptions } from '../manifest';
import type { Environment } from './application';
import { isPartOfBuild } from './membership';
import type { SaveRule } from './save-rules';

export interface Destination {
  /** An alias. */
  readonly cluster: string;
  /** The namespace for objects that have none. */
  readonly namespace?: string;
}

/** Where a file goes, and how. */
export interface FileTarget extends Destination, IgnoreOptions {
  readonly onSave: boolean;
  /** The rule that has the file applied on save, unless the user turned that on by hand. */
  readonly rule?: SaveRule;
  /** Set if the file is an application's, and goes where this does. */
  readonly environment?: Environment;
  /** It is a base, a patch, or a file of values or variables, and stands for all of `environment`. */
  readonly isPartOfBuild?: boolean;
}

/** What the user has chosen for one file. */
export interface TargetChoice {
  readonly destination?: Destination;
  readonly onSave?: boolean;
}

/**
 * The user's choice comes first, then a rule, then the file's application. A rule that names the
 * application's own destination leaves the file in the application.
 */
export function targetOfFile(
  file: string,
  { destination, onSave }: TargetChoice,
  rule: SaveRule | undefined,
  environment: Environment | undefined,
): FileTarget | undefined {
  if (destination) return { ...destination, ...ignoredBy(rule), onSave: onSave ?? false };
  if (!environment || (rule && !isSameDestination(rule, environment)))
    return rule && { ...rule, onSave: onSave ?? true, rule };
  return {
    cluster: environment.cluster,
    namespace: environment.namespace,
    ...ignoredBy(environment, rule),
    onSave: onSave ?? rule !== undefined,
    rule,
    environment,
    isPartOfBuild: isPartOfBuild(file, environment),
  };
}

function isSameDestination(rule: SaveRule, { cluster, namespace }: Environment): boolean {
  return rule.cluster === cluster && (rule.namespace ?? namespace) === namespace;
}

export function ignoredBy(...sources: (IgnoreOptions | undefined)[]): IgnoreOptions {
  const all = (list: keyof IgnoreOptions) => sources.flatMap((source) => source?.[list] ?? []);
  return {
    ignoreLabels: all('ignoreLabels'),
    ignoreAnnotations: all('ignoreAnnotations'),
    ignoreFields: all('ignoreFields'),
  };
}

/** `dev/shop`, or `dev` */
export function describeDestination({ cluster, namespace }: Destination): string {
  return namespace ? `${cluster}/${namespace}` : cluster;
}
