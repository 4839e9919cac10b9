// What the server checks in Go, and its schemas do not tell. A dry run is the judge of every rule.
import { ACCESS_RULES } from './access';
import { CONFIG_RULES } from './config';
import { CONTAINER_RULES } from './containers';
import { CRD_RULES } from './crds';
import { JOB_RULES } from './jobs';
import { NETWORK_RULES } from './network';
import type { Rules } from './part';
import { POD_RULES } from './pods';
import { SCALING_RULES } from './scaling';
import { STORAGE_RULES } from './storage';
import { WORKLOAD_RULES } from './workloads';

const RULES: Rules = {
  ...ACCESS_RULES,
  ...CONFIG_RULES,
  ...CONTAINER_RULES,
  ...CRD_RULES,
  ...JOB_RULES,
  ...NETWORK_RULES,
  ...POD_RULES,
  ...SCALING_RULES,
  ...STORAGE_RULES,
  ...WORKLOAD_RULES,
};

const known = new Map<string, Rules[string] | undefined>();

/** Takes the name of a Go type, such as `io.k8s.api.core.v1.Container`. */
export function ruleOf(definition: string): Rules[string] | undefined {
  if (!known.has(definition))
    known.set(definition, RULES[definition.split('.').slice(-3).join('.')]);
  return known.get(definition);
}
