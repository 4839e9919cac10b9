import { namedAs, type Lookup } from '../../cluster';
import {
  isNearlyFull,
  LIMIT_RANGE,
  parseQuantity,
  RESOURCE_QUOTA,
  wholePercent,
  type LimitRange,
  type Namespace,
  type ResourceQuota,
} from '../../model';
import { fields, link, otherFields, section, table, whenLoaded, type ReportCell } from '../layout';
import type { Section } from '../sections';

const QUOTA_COLUMNS = ['Resource', 'Used', 'Hard', 'Share'];
const LIMIT_COLUMNS = [
  'Type',
  'Resource',
  'Min',
  'Max',
  'Default request',
  'Default limit',
  'Max limit/request',
];

export function namespaceDetails({ metadata }: Namespace, lookup: Lookup): Section[] {
  const namespace = metadata.name;
  const named = <T extends LimitRange | ResourceQuota>(rowsOf: (each: T) => ReportCell[][]) => {
    return (each: T) => rowsOf(each).map((row) => [link(lookup, namedAs(each)), ...row]);
  };
  return [
    ...section(
      'ResourceQuotas',
      whenLoaded(lookup.watch({ type: RESOURCE_QUOTA, namespace }), (quotas) =>
        table(['Name', ...QUOTA_COLUMNS], quotas.flatMap(named(quotaRows))),
      ),
    ),
    ...section(
      'LimitRanges',
      whenLoaded(lookup.watch({ type: LIMIT_RANGE, namespace }), (ranges) =>
        table(['Name', ...LIMIT_COLUMNS], ranges.flatMap(named(limitRows))),
      ),
    ),
  ];
}

export function quotaDetails(quota: ResourceQuota): Section[] {
  return section('ResourceQuota', [
    ...fields(otherFields(quota.spec, 'hard')),
    ...table(QUOTA_COLUMNS, quotaRows(quota)),
  ]);
}

export function limitRangeDetails(range: LimitRange): Section[] {
  return section('Limits', table(LIMIT_COLUMNS, limitRows(range)));
}

function quotaRows({ spec, status }: ResourceQuota): ReportCell[][] {
  return Object.entries(status?.hard ?? spec?.hard ?? {}).map(([resource, hard]) => {
    const used = status?.used?.[resource];
    const share = parseQuantity(used) / parseQuantity(hard);
    if (used === undefined || !Number.isFinite(share)) return [resource, used, hard, ''];
    const text = `${wholePercent(share)}%`;
    const tone = isNearlyFull(share) ? 'warning' : undefined;
    return [resource, used, hard, { meter: { text, used: share, tone } }];
  });
}

function limitRows({ spec }: LimitRange): ReportCell[][] {
  return (spec?.limits ?? []).flatMap((limit) => {
    const { type, min, max, defaultRequest, maxLimitRequestRatio } = limit;
    // client-node's model calls it `_default`.
    const { default: defaultLimit } = limit as { default?: Record<string, string> };
    const bounds = [min, max, defaultRequest, defaultLimit, maxLimitRequestRatio];
    const resources = new Set(bounds.flatMap((each) => Object.keys(each ?? {})));
    return [...resources].map((resource) => [
      type,
      resource,
      ...bounds.map((each) => each?.[resource]),
    ]);
  });
}
