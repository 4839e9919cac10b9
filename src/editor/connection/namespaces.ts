import * as vscode from 'vscode';
import { listNamespaces, type Cluster } from '../../ops';
import { answersTo } from '../ui/answers';
import { pick } from '../ui/prompts';
import type { Services } from '../window/services';

const STORAGE_KEY = 'favouriteNamespaces.v1';
const DNS_LABEL = /^[a-z0-9]([-a-z0-9]{0,61}[a-z0-9])?$/;

/** By alias. They are listed first, and shown even to a user who may not list namespaces. */
export class FavouriteNamespaces implements vscode.Disposable {
  readonly #changed = new vscode.EventEmitter<void>();
  readonly onDidChange = this.#changed.event;

  constructor(private readonly services: Services) {}

  of(alias: string): readonly string[] {
    return this.#stored().get(alias) ?? [];
  }

  async set(alias: string, namespace: string, favourite: boolean): Promise<void> {
    const others = this.of(alias).filter((name) => name !== namespace);
    const all = this.#stored().set(alias, favourite ? [...others, namespace] : others);
    await this.services.context.globalState.update(STORAGE_KEY, Object.fromEntries(all));
    this.#changed.fire();
  }

  #stored(): Map<string, string[]> {
    return new Map(
      Object.entries(
        this.services.context.globalState.get<Record<string, string[]>>(STORAGE_KEY, {}),
      ),
    );
  }

  dispose(): void {
    this.#changed.dispose();
  }
}

/** The namespaces that are known without asking the server. */
export function namedNamespaces(services: Services, { alias, connection }: Cluster): string[] {
  const { namespace, namespaces } = connection;
  // A context that names no namespace means `default`.
  const own = namespace ?? (namespaces.length > 0 ? [] : 'default');
  return [...new Set([services.use(FavouriteNamespaces).of(alias), own, namespaces].flat())];
}

export function isNamespaceName(text: string): boolean {
  return DNS_LABEL.test(text);
}

/** Offers the cluster's namespaces, or takes the name of another. */
export function pickNamespace(
  services: Services,
  cluster: Cluster,
  title: string,
): Promise<string> {
  const load = async (signal: AbortSignal) => {
    const listed = (await listNamespaces(cluster, signal)) ?? [];
    const names = new Set([...namedNamespaces(services, cluster), ...listed]);
    return [...names].map((name) => ({ label: name, value: name }));
  };
  return pick(load, {
    title,
    placeholder: `Namespace on ${cluster.alias}`,
    answers: answersTo(services, 'namespace', cluster.alias),
    typed: (name) =>
      isNamespaceName(name) ? { label: name, description: 'as typed', value: name } : undefined,
  });
}
