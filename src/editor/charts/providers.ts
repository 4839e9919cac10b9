// Translates between the editor's providers and ops/chart.
import * as vscode from 'vscode';
import {
  completeInTemplate,
  completeInValues,
  definitionsInTemplate,
  definitionsInValues,
  explainInTemplate,
  explainInValues,
  isInAction,
  usesInTemplate,
  usesInValues,
  type ChartPlace,
} from '../../ops';
import { languageContextOf } from '../language/context';
import { completionListOf, hoverOf, patience } from '../language/providers';
import { rangeInSource } from '../manifests/open-manifests';
import type { Services } from '../window/services';
import { OpenCharts } from './open-charts';

/** A chart that cannot be read gives no help. Its checks say why. */
async function spotAt(
  services: Services,
  document: vscode.TextDocument,
  position: vscode.Position,
) {
  const offset = document.offsetAt(position);
  const chart = await services
    .use(OpenCharts)
    .read(document)
    .catch(() => undefined);
  return chart && { ...chart, offset };
}

export async function completionsAt(
  services: Services,
  document: vscode.TextDocument,
  position: vscode.Position,
  trigger: string | undefined,
): Promise<vscode.CompletionList | undefined> {
  const spot = await spotAt(services, document, position);
  if (!spot) return undefined;
  // A space asks for help in YAML, and the other characters in an action.
  const isGo = spot.role === 'template' && isInAction(spot);
  if (trigger && (trigger === ' ') === isGo) return undefined;
  if (spot.role === 'values') return completionListOf(document, completeInValues(spot), false);
  const around = await languageContextOf(services, document);
  const completion = await around.answer(
    () => completeInTemplate(spot, around),
    (result) => patience(result?.suggestions.length),
  );
  return completionListOf(document, completion, around.isWaiting);
}

export async function hoverAt(
  services: Services,
  document: vscode.TextDocument,
  position: vscode.Position,
): Promise<vscode.Hover | undefined> {
  const spot = await spotAt(services, document, position);
  if (spot?.role !== 'template') return hoverOf(document, spot && explainInValues(spot));
  const around = await languageContextOf(services, document);
  return hoverOf(document, await around.answer(() => explainInTemplate(spot, around), patience));
}

export async function definitionsOf(
  services: Services,
  document: vscode.TextDocument,
  position: vscode.Position,
): Promise<vscode.Location[]> {
  const spot = await spotAt(services, document, position);
  const find = spot?.role === 'template' ? definitionsInTemplate : definitionsInValues;
  return spot ? locationsOf(services, find(spot)) : [];
}

export async function usesOf(
  services: Services,
  document: vscode.TextDocument,
  position: vscode.Position,
): Promise<vscode.Location[]> {
  const spot = await spotAt(services, document, position);
  const find = spot?.role === 'template' ? usesInTemplate : usesInValues;
  return spot ? locationsOf(services, find(spot)) : [];
}

function locationsOf(services: Services, places: readonly ChartPlace[]): vscode.Location[] {
  const charts = services.use(OpenCharts);
  return places.map(
    (place) => new vscode.Location(charts.uriOf(place.source), rangeInSource(place.source, place)),
  );
}
