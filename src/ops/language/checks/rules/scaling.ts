import { amountOf } from '../../values';
import { PATH_SEGMENT } from '../formats';
import type { Part, Rules } from './part';

const SOURCE_OF_TYPE = new Map([
  ['Resource', 'resource'],
  ['ContainerResource', 'containerResource'],
  ['Pods', 'pods'],
  ['Object', 'object'],
  ['External', 'external'],
]);

function autoscaler(spec: Part): void {
  spec.within('maxReplicas', 1);
  spec.notNegative('minReplicas');
  if (spec.get('minReplicas') === 0) spec.doubtful.within('minReplicas', 1);
  if (spec.number('maxReplicas') < spec.number('minReplicas'))
    spec.conflict('maxReplicas', 'maxReplicas must not be below minReplicas.');
  spec.within('targetCPUUtilizationPercentage', 1);
  for (const target of spec.parts('scaleTargetRef')) {
    for (const field of ['kind', 'name']) target.matches(field, PATH_SEGMENT);
    if (target.text('kind') === 'ReplicationController') continue;
    if (!/.\//.test(target.text('apiVersion', '') ?? 'apps/v1'))
      target.doubtful.conflict(
        'apiVersion',
        'apiVersion needs the group of the workload, as in apps/v1.',
      );
  }
}

function targetHas(...fields: string[]) {
  return (source: Part) => {
    source.matches('metric.name', PATH_SEGMENT);
    for (const target of source.parts('target')) {
      target.needsAny(...fields);
      if (source.key !== 'object') target.atMostOne(...fields);
    }
  };
}

export const SCALING_RULES: Rules = {
  'autoscaling.v1.HorizontalPodAutoscalerSpec': autoscaler,
  'autoscaling.v2.HorizontalPodAutoscalerSpec': autoscaler,
  'autoscaling.v2.MetricSpec': (metric) => {
    const type = metric.text('type') ?? '';
    const source = SOURCE_OF_TYPE.get(type);
    metric.among('type', [...SOURCE_OF_TYPE.keys()]);
    metric.atMostOne(...SOURCE_OF_TYPE.values());
    if (source) metric.needs(source, `when type is ${type}`);
  },
  'autoscaling.v2.ResourceMetricSource': targetHas('averageUtilization', 'averageValue'),
  'autoscaling.v2.ContainerResourceMetricSource': targetHas('averageUtilization', 'averageValue'),
  'autoscaling.v2.PodsMetricSource': targetHas('averageValue'),
  'autoscaling.v2.ObjectMetricSource': targetHas('value', 'averageValue'),
  'autoscaling.v2.ExternalMetricSource': targetHas('value', 'averageValue'),
  'autoscaling.v2.MetricTarget': (target) => {
    target.among('type', ['Utilization', 'AverageValue', 'Value']);
    target.within('averageUtilization', 1);
    for (const field of ['value', 'averageValue'])
      if (amountOf(target.get(field)) <= 0) target.refuse(field, `${field} must be more than 0.`);
  },
  'autoscaling.v2.HPAScalingRules': (rules) => {
    rules.within('stabilizationWindowSeconds', 0, 3600);
    if (rules.get('policies') && !rules.has('policies')) rules.needs('policies');
    rules.among('selectPolicy', ['Max', 'Min', 'Disabled']);
  },
  'autoscaling.v2.HPAScalingPolicy': (policy) => {
    policy.among('type', ['Pods', 'Percent']);
    policy.within('value', 1);
    policy.within('periodSeconds', 1, 1800);
  },
  'policy.v1.PodDisruptionBudgetSpec': (spec) => {
    spec.atMostOne('minAvailable', 'maxUnavailable');
    spec.countOrPercent('minAvailable');
    spec.countOrPercent('maxUnavailable');
  },
};
