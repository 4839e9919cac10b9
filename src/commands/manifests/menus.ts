import { IN_MANIFEST } from '../../editor/manifests/status';
import type { Menu } from '../framework';

const MANIFEST_FILE = String.raw`resourceFilename =~ /\.(ya?ml|json)(\.j2|\.jinja2?)?$|^Kustomization$/`;

export function inExplorer(order: number): Menu {
  return {
    menu: 'explorer/context',
    when: `explorerResourceIsFolder || ${MANIFEST_FILE}`,
    group: `6_kubeops@${order}`,
  };
}

export function inEditor(order: number, when = IN_MANIFEST): Menu {
  return { menu: 'editor/context', when, group: `2_kubeops@${order}` };
}
