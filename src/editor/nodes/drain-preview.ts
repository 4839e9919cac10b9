import * as vscode from 'vscode';
import { cancelled, describeNodes, hasCode, type DrainSurvey } from '../../ops';
import { ask } from '../ui/prompts';
import { labelOf } from '../ui/text';
import { drainItems, type DrainItem, type DrainSettings } from './drain-items';

/** The limits that are numbers, which the buttons in the title bar change. */
const LIMITS = {
  gracePeriodSeconds: {
    title: 'Grace Period',
    icon: 'history',
    prompt:
      "Seconds that each pod gets to stop. Leave it empty to use each pod's own grace period.",
    parse: (text: string) => (text ? Number(text) : undefined),
  },
  timeout: {
    title: 'Time Limit',
    icon: 'watch',
    prompt: 'Seconds after which the drain stops. Leave it empty for no limit.',
    parse: (text: string) => Number(text) || Infinity,
  },
};

type Limit = keyof typeof LIMITS;

/** Shows each pod's verdict while the user switches options. Gives the options that they accept. */
export async function previewDrain(
  survey: DrainSurvey,
  initial: DrainSettings,
): Promise<DrainSettings> {
  const title = `Drain ${describeNodes(survey)} on ${await labelOf(survey.cluster)}`;
  let settings = initial;
  for (;;) {
    const { chosen, limit } = await showVerdicts(title, survey, settings);
    if (!limit) return chosen;
    settings = await askLimit(limit, chosen);
  }
}

async function showVerdicts(title: string, survey: DrainSurvey, initial: DrainSettings) {
  const box = vscode.window.createQuickPick<DrainItem>();
  const buttons = Object.entries(LIMITS).map(([limit, { title, icon }]) => ({
    limit: limit as Limit,
    tooltip: `Set ${title}`,
    iconPath: new vscode.ThemeIcon(icon),
  }));
  Object.assign(box, {
    title,
    buttons,
    placeholder: 'Choose an option to turn it on or off, or type to filter the pods',
    ignoreFocusOut: true,
    keepScrollPosition: true,
    matchOnDescription: true,
    matchOnDetail: true,
    items: drainItems(survey, initial),
  });
  let chosen = initial;
  try {
    return await new Promise<{ chosen: DrainSettings; limit?: Limit }>((resolve, reject) => {
      box.onDidAccept(() => {
        const action = box.selectedItems[0]?.action;
        if (action === 'drain') resolve({ chosen });
        else if (action) {
          chosen = { ...chosen, [action]: !chosen[action] };
          box.items = drainItems(survey, chosen);
          // Otherwise the first row would be active, and a second Enter would start the drain.
          box.activeItems = box.items.filter((item) => item.action === action);
        }
      });
      box.onDidTriggerButton((pressed) =>
        resolve({
          chosen,
          limit: buttons.find((button) => button === pressed)?.limit ?? 'timeout',
        }),
      );
      box.onDidHide(() => reject(cancelled()));
      box.show();
    });
  } finally {
    box.dispose();
  }
}

/** Escape goes back to the preview with nothing changed. */
async function askLimit(limit: Limit, settings: DrainSettings): Promise<DrainSettings> {
  const { title, prompt, parse } = LIMITS[limit];
  const now = settings[limit] ?? -1;
  try {
    const text = await ask({
      title,
      prompt,
      value: now < 0 || now === Infinity ? '' : String(now),
      check: (typed) =>
        /^\d{0,9}$/.test(typed.trim()) ? undefined : 'Enter a whole number of seconds.',
    });
    return { ...settings, [limit]: parse(text.trim()) };
  } catch (error) {
    if (hasCode(error, 'Cancelled')) return settings;
    throw error;
  }
}
