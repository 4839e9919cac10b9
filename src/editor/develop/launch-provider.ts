import * as vscode from 'vscode';
import type { Services } from '../window/services';
import { removeAbandonedRunFolders } from './run-folders';

/** Sees each launch in the window, and loads nothing more until one has the `kubeops` key. */
export class LaunchProvider implements vscode.Disposable {
  readonly #registration: vscode.Disposable;

  constructor(services: Services) {
    this.#registration = vscode.debug.registerDebugConfigurationProvider('*', {
      // The editor has filled in its own `${…}` by then, and leaves those in a password alone.
      async resolveDebugConfigurationWithSubstitutedVariables(_folder, configuration, token) {
        if (configuration.kubeops === undefined) return configuration;
        const { Launches } = await import('./launches');
        return services.use(Launches).resolve(configuration, token);
      },
    });
    removeAbandonedRunFolders().catch((error: unknown) => services.log.warn(String(error)));
  }

  dispose(): void {
    this.#registration.dispose();
  }
}
