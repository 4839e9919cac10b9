import { isRecord, type TypeRef } from '../model';
import type { ScannedManifests } from './parse';
import type { Source } from './source';
import { closestTo } from './spelling';

/** Files of tools that borrow `apiVersion` and `kind`. No cluster serves these. */
const TOOL_GROUP =
  /^(?:[\w.]+\.config\.k8s\.io|(?:kubeadm|audit|apiserver)\.k8s\.io|kind\.x-k8s\.io|k3d\.io|eksctl\.io|backstage\.io|skaffold)\//;

const HELM_ACTION = /\{\{[^{}]*(?:\.(?:Values|Release|Chart|Capabilities|Files)\b|\binclude ")/;

const topLevelKey = (key: string) =>
  new RegExp(String.raw`^\uFEFF?["']?${key}["']?[ \t]*:|[{,]\s*["']?${key}["']?\s*:`, 'm');
const [API_VERSION, KIND] = [topLevelKey('apiVersion'), topLevelKey('kind')];

function isToolConfig({ apiVersion, kind }: TypeRef): boolean {
  return TOOL_GROUP.test(apiVersion) || (apiVersion === 'v1' && kind === 'Config');
}

/** Whether a text spells out an `apiVersion` and a `kind`, though it may be a template. */
export function hasHead(text: string): boolean {
  return (API_VERSION.test(text) && KIND.test(text)) || startsLinesWithHead(text);
}

/** A quick test, which spares parsing most of the YAML and JSON that is something else. */
export function mayHoldManifests(text: string): boolean {
  return hasHead(text) && !HELM_ACTION.test(text);
}

/** Lines start with `apiVersion` and with `kind`, though one of the two may be misspelt. */
function startsLinesWithHead(text: string): boolean {
  const keys = new Set(text.replace(/^\uFEFF/, '').match(/^[\w-]+(?=:)/gm));
  const lacking = ['apiVersion', 'kind'].filter((key) => !keys.has(key));
  return lacking.length < 2 && lacking.every((key) => closestTo(key, keys) !== undefined);
}

/** Whether a text is Helm's, or does not parse because of a template's syntax. */
export function isUnrendered({ text }: Source, { errors }: ScannedManifests): boolean {
  const lines = errors.length > 0 ? text.split(/\r\n?|\n/) : [];
  return (
    HELM_ACTION.test(text) ||
    errors.some(({ location }) => /\{[{%]/.test(lines[(location?.line ?? 0) - 1] ?? ''))
  );
}

/** Whether a text is meant as manifests, even if it has faults just now. */
export function holdsManifests(source: Source, scanned: ScannedManifests): boolean {
  const [{ text }, { manifests }] = [source, scanned];
  if (isUnrendered(source, scanned)) return false;
  if (manifests.length > 0) return manifests.some(({ object }) => !isToolConfig(object));
  return startsLinesWithHead(text);
}

/** Whether a document is something else, and not a manifest that lacks a field. */
export function isForeign(value: unknown): boolean {
  if (Array.isArray(value)) return value.every(isForeign);
  if (!isRecord(value)) return true;
  const { apiVersion, kind, metadata } = value;
  if (typeof apiVersion === 'string' && typeof kind === 'string') {
    return isToolConfig({ apiVersion, kind });
  }
  return [apiVersion, kind, metadata].every((field) => field === undefined);
}

/** Whether SOPS has encrypted so much of a document that its kind cannot be read. */
export function isEncrypted(value: unknown): boolean {
  if (!isRecord(value) || !isRecord(value.sops)) return false;
  // A file that SOPS took as binary has only these two keys.
  const hidden = value.kind ?? (Object.keys(value).length === 2 && value.data);
  return typeof hidden === 'string' && hidden.startsWith('ENC[');
}
