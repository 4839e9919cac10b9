import * as vscode from 'vscode';
import {
  count,
  describeNodes,
  EVICTIONS_ARE_FINAL,
  judgePods,
  type DrainOptions,
  type DrainSurvey,
  type DrainSwitch,
  type PodVerdict,
} from '../../ops';
import { literal, separator } from '../ui/prompts';
import {
  byDrainCategory,
  sentencesOf,
  drainCategoryOf,
  SWITCHES,
  type DrainCategory,
} from './drain-words';

export interface DrainSettings extends DrainOptions {
  /** `Infinity` for no limit. */
  readonly timeout: number;
}

export interface DrainItem extends vscode.QuickPickItem {
  readonly action?: 'drain' | DrainSwitch;
}

const ICONS: Record<DrainCategory, string> = {
  blocking: 'error',
  unschedulable: 'warning',
  held: 'watch',
  'last ready': 'warning',
  'to evict': 'sign-out',
  skipped: 'dash',
};

/** The item that starts the drain, then the options, then every pod. */
export function drainItems(survey: DrainSurvey, settings: DrainSettings): DrainItem[] {
  const verdicts = judgePods(survey, settings);
  const options = Object.keys(SWITCHES) as DrainSwitch[];
  const items: DrainItem[] = [
    headline(survey, settings, verdicts),
    ...survey.warnings.map((label) => ({ label, iconPath: new vscode.ThemeIcon('warning') })),
    separator('Options'),
    ...options.map((action) => ({
      action,
      label: `${SWITCHES[action].label}: ${settings[action] ? 'on' : 'off'}`,
      description: SWITCHES[action].description,
      iconPath: new vscode.ThemeIcon(settings[action] ? 'pass-filled' : 'circle-large-outline'),
      alwaysShow: true,
    })),
    ...byDrainCategory(verdicts).flatMap((verdict) => podItems(verdict, survey.nodes.length > 1)),
  ];
  return items.map(literal);
}

function headline(
  survey: DrainSurvey,
  settings: DrainSettings,
  verdicts: readonly PodVerdict[],
): DrainItem {
  const amount = (kind: PodVerdict['verdict']) =>
    verdicts.filter(({ verdict }) => verdict === kind).length;
  if (amount('block') > 0) {
    return {
      label: `Blocked by ${count(amount('block'), 'pod')}`,
      detail: 'Nothing has changed. Turn on the options that these pods need, or press Escape.',
      iconPath: new vscode.ThemeIcon('circle-slash'),
    };
  }
  const { gracePeriodSeconds = -1, timeout } = settings;
  const grace = gracePeriodSeconds < 0 ? "each pod's own" : `${gracePeriodSeconds} s`;
  const limit = timeout === Infinity ? 'none' : `${timeout} s`;
  return {
    action: 'drain',
    label: `Drain ${describeNodes(survey)}`,
    description: `cordon, evict ${count(amount('evict'), 'pod')} and skip ${amount('skip')}`,
    detail: `${EVICTIONS_ARE_FINAL} Grace period: ${grace}. Time limit: ${limit}.`,
    iconPath: new vscode.ThemeIcon('play'),
  };
}

/** A row does not wrap, so each further reason gets one of its own. */
function podItems(verdict: PodVerdict, withNode: boolean): DrainItem[] {
  const category = drainCategoryOf(verdict);
  const [detail, ...further] = sentencesOf(verdict);
  return [
    separator(''),
    {
      label: verdict.pod,
      description: withNode ? `${category}, on ${verdict.node}` : category,
      detail,
      iconPath: new vscode.ThemeIcon(ICONS[category]),
    },
    ...further.map((label) => ({
      label,
      description: verdict.pod,
      iconPath: new vscode.ThemeIcon('indent'),
    })),
  ];
}
