import {
  describeRef,
  logSubjectOf,
  POD,
  type Cluster,
  type LogSubject,
  type LogWindow,
  type Ref,
} from '../../ops';
import type { PanelRequest } from '../panels/panel';

export interface LogRequest extends PanelRequest {
  readonly whose:
    | Ref
    | { readonly namespace: string; readonly labelSelector: string }
    /** The pods of an application's workloads. */
    | { readonly name: string; readonly workloads: readonly Ref[] };
  readonly container?: string;
  readonly window: LogWindow;
  readonly timestamps?: boolean;
}

/** For the tab: `web/main`. */
export function logTitleOf({ whose, container }: LogRequest): string {
  const name = 'name' in whose ? whose.name : whose.labelSelector;
  return container ? `${name}/${container}` : name;
}

/** For the status line: `Deployment shop/web, container main`. */
export function descriptionOf({ whose, container, window }: LogRequest): string {
  const pods =
    'workloads' in whose
      ? `Pods of ${whose.name}`
      : 'name' in whose
        ? describeRef(whose)
        : `Pods with ${whose.labelSelector} in ${whose.namespace}`;
  const instance = window.previous ? 'Previous instance of ' : '';
  return `${instance}${pods}${container ? `, container ${container}` : ''}`;
}

export async function requestedSubjectOf(
  cluster: Cluster,
  { whose, container }: LogRequest,
  signal: AbortSignal,
): Promise<LogSubject> {
  const of = (ref: Ref) => logSubjectOf(cluster, ref, container, signal);
  if ('workloads' in whose) return { allOf: await Promise.all(whose.workloads.map(of)) };
  return 'name' in whose ? of(whose) : { selection: { type: POD, ...whose }, container };
}
