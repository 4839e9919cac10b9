import * as vscode from 'vscode';
import { decodeText, isRecord, OpsError, parseValue, type TemplateContext } from '../../ops';
import type { Services } from '../services';
import { fileOf, openDocumentOf } from './open-manifests';
import { StoredMap } from './stored';

const chosenFiles = ({ context }: Services) =>
  new StoredMap<string>(context.workspaceState, 'templateVariables.v1');

export function variablesFileOf(services: Services, template: vscode.Uri): vscode.Uri | undefined {
  const chosen = chosenFiles(services).get(template.toString());
  return chosen ? vscode.Uri.parse(chosen) : undefined;
}

export function chooseVariablesFile(
  services: Services,
  template: vscode.Uri,
  file: vscode.Uri | undefined,
): Promise<void> {
  return chosenFiles(services).set(template.toString(), file?.toString());
}

/** The setting's variables, under those of the file that was chosen for this template. */
export async function variablesOf(
  services: Services,
  template: vscode.Uri | undefined,
): Promise<TemplateContext> {
  const setting = vscode.workspace.getConfiguration('kubeops', template).get('templateContext');
  const uri = template && variablesFileOf(services, template);
  // The setting's value is a proxy, which the template engine cannot read.
  const fromSetting = parseValue(
    JSON.stringify(isRecord(setting) ? setting : {}),
  ) as TemplateContext;
  if (!uri) return fromSetting;
  const file = fileOf(uri);
  const text = openDocumentOf(file)?.getText() ?? (await readVariables(uri));
  const fromFile = parseValue(text, file) ?? {};
  if (isRecord(fromFile)) return { ...fromSetting, ...fromFile };
  throw new OpsError('InvalidManifest', `${file} must hold a map of variables.`);
}

function readVariables(uri: vscode.Uri): Thenable<string> {
  return vscode.workspace.fs.readFile(uri).then(decodeText, () => {
    throw new OpsError('NotFound', `The template's variables file ${fileOf(uri)} cannot be read.`, {
      hint: 'Run "Kube Ops: Choose Template Variables".',
    });
  });
}
