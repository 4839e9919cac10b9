import type { Part, Rules } from './part';
import { DNS_LABEL } from '../formats';

const DEFAULT_DEADLINE_SECONDS = 600;

/** Of a workload whose pods run until they are stopped. */
function longRunning(spec: Part): void {
  const where = `in a ${spec.object.kind}`;
  spec.notNegative('replicas', 'minReadySeconds');
  spec.among('template.spec.restartPolicy', ['Always'], where);
  spec.forbids('template.spec.activeDeadlineSeconds', where);
}

function selecting(spec: Part): void {
  longRunning(spec);
  for (const selector of spec.parts('selector')) {
    const labels = selector.get('matchLabels') ?? {};
    if (Object.values(labels).every((value) => value === null) && !selector.has('matchExpressions'))
      selector.report({
        code: 'missing-field',
        message: 'The selector needs at least one label.',
        path: selector.path,
      });
  }
}

function strategy(part: Part): void {
  const type = part.text('type');
  if (type && type !== 'RollingUpdate') part.forbids('rollingUpdate', `when type is ${type}`);
}

function bothZero(update: Part): void {
  update.conflict('maxUnavailable', 'maxUnavailable and maxSurge cannot both be 0.');
}

export const WORKLOAD_RULES: Rules = {
  'apps.v1.DeploymentSpec': (spec) => {
    selecting(spec);
    spec.notNegative('revisionHistoryLimit', 'progressDeadlineSeconds');
    const deadline = spec.number('progressDeadlineSeconds', DEFAULT_DEADLINE_SECONDS);
    if (deadline <= spec.number('minReadySeconds', 0))
      spec.conflict(
        spec.has('progressDeadlineSeconds') ? 'progressDeadlineSeconds' : 'minReadySeconds',
        `progressDeadlineSeconds, which is ${deadline}, must be more than minReadySeconds.`,
      );
  },
  'apps.v1.DeploymentStrategy': strategy,
  'apps.v1.RollingUpdateDeployment': (update) => {
    const surge = update.countOrPercent('maxSurge', { mostPercent: Infinity });
    if (update.countOrPercent('maxUnavailable') === 0 && surge === 0) bothZero(update);
  },
  'apps.v1.ReplicaSetSpec': selecting,
  'apps.v1.DaemonSetSpec': (spec) => {
    selecting(spec);
    spec.notNegative('revisionHistoryLimit');
  },
  'apps.v1.DaemonSetUpdateStrategy': (part) => {
    if (part.text('type', 'RollingUpdate') !== 'RollingUpdate') return;
    for (const update of part.parts('rollingUpdate')) {
      const surge = update.countOrPercent('maxSurge', { ifAbsent: 0 });
      const unavailable = update.countOrPercent('maxUnavailable', { ifAbsent: 1 });
      if (surge === 0 && unavailable === 0) bothZero(update);
      if (surge > 0 && unavailable > 0)
        update.conflict('maxSurge', 'A DaemonSet with maxSurge needs maxUnavailable: 0.');
    }
  },
  'apps.v1.StatefulSetSpec': (spec) => {
    selecting(spec);
    spec.doubtful.matches('serviceName', DNS_LABEL);
    spec.notNegative('ordinals.start', 'updateStrategy.rollingUpdate.partition');
    for (const when of ['whenDeleted', 'whenScaled'])
      spec.among(`persistentVolumeClaimRetentionPolicy.${when}`, ['Retain', 'Delete']);
  },
  'apps.v1.StatefulSetUpdateStrategy': strategy,
  'core.v1.ReplicationControllerSpec': longRunning,
};
