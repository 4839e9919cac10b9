// The rows of "Needs Attention".
import * as vscode from 'vscode';
import { Attention, type ClusterCheck } from '../editor/health/attention';
import { healthIcon } from '../editor/ui/health-icon';
import { clusterLabel } from '../editor/ui/text';
import type { Services } from '../editor/window/services';
import {
  age,
  count,
  describeRefOn,
  groupBy,
  groupKind,
  isAboutResources,
  isRelease,
  listSome,
  localTime,
  qualifiedName,
  refKey,
  sameKind,
  shortenMiddle,
  Verdicts,
  worstFirst,
  type ExaminedProblem,
  type ListedObject,
} from '../ops';
import { branchOf, Pager } from './branches';
import type { Branch, TreeNode } from './node';
import { objectNode } from './objects';
import { tooltip } from '../editor/ui/tooltip';
import { traitsOf, type RowState } from './traits';

const AGE_TICK_MS = 10_000;
const MOST_KINDS_NAMED = 40;
const LONGEST_ALIAS = 16;

interface Found {
  readonly check: ClusterCheck;
  readonly problem: ExaminedProblem;
}

/** The problems of all clusters, worst first, and then how far each cluster is checked. */
export function problemsBranch(services: Services, changed: () => void): Branch {
  return listBranch(services, changed, 'problems', (checks) => {
    const muted = checks.reduce((sum, check) => sum + check.muted.length, 0);
    const folder: TreeNode = {
      key: '!muted',
      label: 'Muted',
      description: count(muted, 'problem'),
      icon: new vscode.ThemeIcon('bell-slash'),
      expand: (changed) => listBranch(services, changed, 'muted'),
    };
    return [...(muted > 0 ? [folder] : []), ...checks.map((check) => checkNode(services, check))];
  });
}

function listBranch(
  services: Services,
  changed: () => void,
  list: 'problems' | 'muted',
  after: (checks: readonly ClusterCheck[]) => TreeNode[] = () => [],
): Branch {
  const attention = services.use(Attention);
  const pager = new Pager(changed);
  const ticking = setInterval(changed, AGE_TICK_MS);
  const children = () => {
    const { checks } = attention;
    const found = checks
      .flatMap((check) => check[list].map((problem) => ({ check, problem })))
      .sort((a, b) => worstFirst(a.problem, b.problem));
    const byName = groupBy(found, ({ problem }) => problem.ref.name);
    const toNode = (each: Found) =>
      problemNode(services, each, list, byName.get(each.problem.ref.name) ?? []);
    return [...pager.page(found, toNode), ...after(checks)];
  };
  return branchOf(children, attention.onDidChange(changed), {
    dispose: () => clearInterval(ticking),
  });
}

/** `namesakes` are all that have its name. What tells it from them comes first, to be in sight. */
function problemNode(
  services: Services,
  { check, problem }: Found,
  list: 'problems' | 'muted',
  namesakes: readonly Found[],
): TreeNode {
  const { cluster, protection } = check;
  const { ref, severity, headline, reason, since, affected, findings, health } = problem;
  const states: RowState[] = [protection, 'unready', ...problem.suspect.row.states];
  if (list === 'muted') states.push('muted');
  if (findings.some(({ logs }) => logs)) states.push('crashed');
  if (findings.some(({ cure }) => cure)) states.push('blocked');
  if (findings.some(isAboutResources)) states.push('starved');
  const isAmongSeveral = services.use(Attention).checks.length > 1;
  const facts = [
    {
      text: isAmongSeveral && briefLabel(check),
      differs: namesakes.some((other) => other.check !== check),
    },
    {
      text: ref.namespace,
      differs: namesakes.some(
        (other) => other.check === check && other.problem.ref.namespace !== ref.namespace,
      ),
    },
  ];
  const where = (differs: boolean) =>
    facts.filter((fact) => fact.differs === differs).map(({ text }) => text);
  const icon = healthIcon(health.state);
  return {
    key: `${cluster.key} ${refKey(ref)}`,
    label: ref.name,
    description: [...where(true), headline, since && age(since), ...where(false), ref.kind, reason]
      .filter(Boolean)
      .join(' · '),
    icon:
      list === 'muted'
        ? new vscode.ThemeIcon(icon.id, new vscode.ThemeColor('disabledForeground'))
        : icon,
    spoken: severity,
    traits: traitsOf(
      ['problem', isRelease(ref) ? 'release' : 'object'],
      states,
      resourceOf(check, problem.suspect),
    ),
    subject: { cluster: cluster.key, type: ref, namespace: ref.namespace, name: ref.name },
    command: isRelease(ref) ? 'kubeops.releaseHistory' : 'kubeops.diagnose',
    tooltip: () =>
      tooltip(reason, [
        ['Object', describeRefOn(ref)],
        ['Since', since && `${localTime(Date.parse(since)).slice(0, 19)}, ${age(since)} ago`],
        ['Affects', affected.length > 0 ? count(affected.length, 'object') : undefined],
      ]),
    expand:
      affected.length > 0
        ? (changed) => symptomsBranch(services, { check, problem }, changed)
        : undefined,
    branchVersion: String(affected.length > 0),
  };
}

function briefLabel({ cluster, protection }: ClusterCheck): string {
  return clusterLabel(shortenMiddle(cluster.alias, LONGEST_ALIAS), protection);
}

function resourceOf({ cluster }: ClusterCheck, { type }: ListedObject) {
  return cluster.discovery.known.find((each) => sameKind(each, type));
}

function symptomsBranch(services: Services, first: Found, changed: () => void): Branch {
  const attention = services.use(Attention);
  const pager = new Pager(changed);
  const verdicts = new Verdicts(first.check.cluster, changed);
  const children = () => {
    const check = attention.checks.find(({ cluster }) => cluster.key === first.check.cluster.key);
    const problem = [...(check?.problems ?? []), ...(check?.muted ?? [])].find(
      ({ ref }) => refKey(ref) === refKey(first.problem.ref),
    );
    if (!check || !problem) return [];
    const scope = { services, cluster: check.cluster, protection: check.protection };
    const resources = new Map(check.cluster.discovery.known.map((each) => [groupKind(each), each]));
    const symptoms = problem.suspect.affected.flatMap(({ type, row }) => {
      const resource = resources.get(groupKind(type));
      return resource ? { resource, row } : [];
    });
    // Workloads and Services come before the many pods.
    const isPod = ({ resource }: (typeof symptoms)[number]) => Number(resource.kind === 'Pod');
    return pager.page(
      symptoms.sort((a, b) => isPod(a) - isPod(b)),
      ({ resource, row }) => {
        const node = objectNode(
          scope,
          { resource, namespace: problem.ref.namespace, isBelowOwner: true },
          verdicts.of(resource, row.completes ?? row),
        );
        return {
          ...node,
          key: `${groupKind(resource)}/${qualifiedName(row.metadata)}`,
          description:
            resource.kind === 'Pod'
              ? node.description
              : `${resource.kind} · ${row.selector ? 'no ready pod' : (node.description ?? '')}`,
        };
      },
    );
  };
  return branchOf(children, attention.onDidChange(changed), verdicts);
}

/** It says "No problems found" only of a cluster that is wholly and currently known. */
function checkNode(services: Services, check: ClusterCheck): TreeNode {
  const { cluster, protection, checked, unchecked, progressing } = check;
  const [label, icon] = describeCheckState(check);
  const attention = services.use(Attention);
  const isAmongSeveral = attention.checks.length > 1;
  const gaps = () =>
    attention.checks
      .filter((each) => each.cluster.key === cluster.key)
      .flatMap((each) => each.unchecked)
      .map(({ kind, reason }, index) => ({
        key: `${index} ${kind}`,
        label: kind,
        description: reason,
        tooltip: () => tooltip(reason),
      }));
  return {
    key: `!check ${cluster.key}`,
    label: isAmongSeveral ? briefLabel(check) : label,
    description: [
      isAmongSeveral ? label : `on ${clusterLabel(cluster.alias, protection)}`,
      progressing > 0 && `${progressing} not ready yet`,
    ]
      .filter(Boolean)
      .join(' · '),
    tooltip: () =>
      tooltip(`${label} on ${cluster.alias}`, [
        ['Checked', listSome(checked, MOST_KINDS_NAMED)],
        [
          'Not fully checked',
          listSome(
            unchecked.map(({ kind }) => kind),
            MOST_KINDS_NAMED,
          ),
        ],
        [
          'Not ready yet, within the grace period',
          progressing > 0 ? count(progressing, 'object') : undefined,
        ],
      ]),
    icon: new vscode.ThemeIcon(icon),
    traits: traitsOf(['check'], []),
    subject: { cluster: cluster.key },
    expand:
      unchecked.length > 0
        ? (changed) => branchOf(gaps, attention.onDidChange(changed))
        : undefined,
    branchVersion: String(unchecked.length > 0),
  };
}

function describeCheckState(check: ClusterCheck): [label: string, icon: string] {
  if (check.isStale) return ['Not up to date', 'debug-disconnect'];
  if (check.isChecking || check.undecided > 0) return ['Checking…', 'loading~spin'];
  if (check.unchecked.length > 0)
    return [`${count(check.unchecked.length, 'kind')} not fully checked`, 'eye-closed'];
  return check.problems.length + check.muted.length > 0
    ? ['No other problems found', 'eye']
    : ['No problems found', 'pass'];
}
