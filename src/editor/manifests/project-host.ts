import * as vscode from 'vscode';
import { KUSTOMIZE_FLAGS_SETTING, type ProjectHost } from '../../ops';
import { Applications } from '../applications/applications';
import { HELM_SETTING, usersHelm } from '../helm/program';
import type { Services } from '../window/services';
import { kustomizeFlags } from './kustomize';
import { openDocumentOf, uriOf } from './open-manifests';
import { FileTargets } from './targets';
import { editorDialect, TEMPLATE_SETTINGS, TemplateVariables, variablesIn } from './variables';

export function projectOf(services: Services): ProjectHost {
  const { workspace, Uri } = vscode;
  return {
    isTrusted: () => workspace.isTrusted,
    kustomizeFlags,
    applications: () => services.use(Applications).all,
    targetOf: (file) => services.use(FileTargets).of(uriOf(file)),
    dialect: editorDialect,
    variablesOf: (file) => services.use(TemplateVariables).of(file ? uriOf(file) : undefined),
    savedVariablesOf: ({ variables, source }) =>
      variablesIn(variables ? Uri.file(variables) : undefined, Uri.file(source), false),
    openText: (file) => openDocumentOf(file)?.getText(),
    unsavedFiles: () =>
      workspace.textDocuments
        .filter(({ isDirty, uri }) => isDirty && uri.scheme === 'file')
        .map(({ uri }) => uri.fsPath),
    displayPath: (file) => workspace.asRelativePath(file),
    helm: usersHelm,
  };
}

/** Fires when a setting changes that decides what a source renders to. */
export function onDidChangeRendering(listener: () => void): vscode.Disposable {
  const settings = [HELM_SETTING, KUSTOMIZE_FLAGS_SETTING, ...TEMPLATE_SETTINGS];
  return vscode.workspace.onDidChangeConfiguration(
    (event) => settings.some((name) => event.affectsConfiguration(name)) && listener(),
  );
}
