// Which documents are a part of a chart, and how that chart is installed.
import { basename, dirname } from 'node:path';
import * as vscode from 'vscode';
import {
  chartAbove,
  isChart,
  isChartTemplate,
  isSameFile,
  isWithinFolder,
  topChartAbove,
  type Environment,
} from '../../ops';
import { Applications } from '../applications/applications';
import { VALUES_SCHEME } from '../helm/values';
import type { Services } from '../window/services';

/** By names, as a template's language may be `yaml`, another extension's `helm`, or none. */
export const CHART_SELECTOR: vscode.DocumentFilter[] = [
  { scheme: 'file', pattern: '**/*.{yaml,yml,tpl}' },
  { scheme: 'file', pattern: '**/templates/**' },
  { scheme: VALUES_SCHEME },
];

const VALUES_NAME = /(?:(?<![a-z])values[^/]*|\/(?:ci|values)\/[^/]+)\.ya?ml$/i;
/** CRDs, a schema written in YAML, and the suites of helm-unittest. */
const NOT_VALUES = /\/crds\/[^/]+$|(?:schema|_test)\.ya?ml$/;

/** A file of a chart, with what the status bar's environment gives that chart. */
export interface ChartDocument extends Pick<Environment, 'release' | 'namespace'> {
  readonly role: 'template' | 'values' | 'metadata';
  readonly folder: string;
  readonly valueFiles: readonly string[];
  readonly environment?: Environment;
}

/** A file that is named like no part of a chart, and is in no application, costs no I/O. */
export function chartDocumentOf(services: Services, uri: vscode.Uri): ChartDocument | undefined {
  if (uri.scheme !== 'file') return undefined;
  const file = uri.fsPath;
  const chosen = services.use(Applications).environmentOf(uri);
  const environment = chosen && isChart(chosen.source) ? chosen : undefined;
  const isGiven = environment?.values.some((each) => isSameFile(each, file));
  const role = isGiven ? 'values' : roleByName(uri);
  const folder = role && (environment?.source ?? topChartAbove(file));
  if (!role || !folder || (!isGiven && !isWithinFolder(file, folder))) return undefined;
  const { release = 'preview', namespace = 'default', values = [] } = environment ?? {};
  const isDefaults = basename(file) === 'values.yaml' && isChart(dirname(file));
  const isExtra = role === 'values' && !isGiven && !isDefaults;
  // A subchart's examples and tests are values for that chart alone.
  const own = (isExtra && chartAbove(file)) || folder;
  return {
    role,
    folder: own,
    release,
    namespace,
    valueFiles: isExtra ? [file] : values,
    environment,
  };
}

function roleByName({ path, fsPath }: vscode.Uri): ChartDocument['role'] | undefined {
  if (path.includes('/templates/') && isChartTemplate(fsPath)) return 'template';
  if (path.endsWith('/Chart.yaml')) return 'metadata';
  return VALUES_NAME.test(path) && !NOT_VALUES.test(path) ? 'values' : undefined;
}

/** Opening a file never connects. */
export function connectedClusterOf({ clusters }: Services, { environment }: ChartDocument) {
  return clusters.connected(environment?.cluster ?? 'default').catch(() => undefined);
}

/** By path. */
export function unsavedTexts(): Map<string, string> {
  const drafts = vscode.workspace.textDocuments.filter(
    ({ isDirty, uri }) => isDirty && uri.scheme === 'file',
  );
  return new Map(drafts.map((each) => [each.uri.fsPath, each.getText()]));
}
