import type { Helm } from '../helm';
import type { TemplateContext } from '../manifest';
import type { TemplateDialect } from '../model';
import type { Application, Environment } from './application';
import type { FileTarget } from './target';

/** What a project needs from the editor that has it open. */
export interface ProjectHost {
  readonly isTrusted: () => boolean;
  readonly kustomizeFlags: () => readonly string[];
  readonly applications: () => readonly Application[];
  readonly targetOf: (file: string) => FileTarget | undefined;
  readonly dialect: () => TemplateDialect | undefined;
  /** The variables that a template has in the editor, with their unsaved changes. */
  readonly variablesOf: (template: string | undefined) => Promise<TemplateContext>;
  readonly savedVariablesOf: (environment: Environment) => Promise<TemplateContext>;
  readonly openText: (file: string) => string | undefined;
  readonly unsavedFiles: () => string[];
  /** How a message names a file. */
  readonly displayPath: (file: string) => string;
  readonly helm: (chart?: string) => Helm;
}
