// The sections that every kind has.
import { isLacking, judged, managerOf, relativeGroups, remarkOn, type Relative } from '../around';
import { describeUnread, Lookup } from '../cluster';
import { conditionsOf } from '../health';
import {
  age,
  describeManager,
  groupBy,
  isSecret,
  LAST_APPLIED,
  RELEASE,
  sameKind,
  shorten,
  type KubeObject,
  type Manager,
  type OwnerReference,
} from '../model';
import {
  dim,
  fields,
  link,
  moment,
  note,
  section,
  table,
  tags,
  toneOf,
  type ReportCell,
} from './layout';
import type { Phrase, Section, Text } from './sections';

const LONGEST_ANNOTATION = 500;
const MOST_RELATIVES = 30;

export function relationSections(object: KubeObject, { cluster, watch }: Lookup): Section[] {
  const lookup = new Lookup(cluster, watch);
  const groups = relativeGroups(object, lookup).map(({ title, relatives }) => ({
    title,
    relatives: judged(relatives, lookup),
  }));
  if (lookup.isLoading) return section('Relations', note('Loading…'));
  const lineOf = (each: Relative): Phrase => {
    const { ref, missing, health, via } = each;
    const tone = isLacking(each) ? 'failed' : health ? toneOf(health) : 'dim';
    const [state, usage] = [remarkOn({ ...each, via: [] }), remarkOn({ ref, missing: false, via })];
    return [
      missing ? ref.name : link(lookup, ref),
      { text: state && ` ${state}`, tone },
      dim(usage && ` · ${usage}`),
    ];
  };
  const blocksOf = (relatives: readonly Relative[]) => {
    const byKind = groupBy(relatives.slice(0, MOST_RELATIVES), ({ ref }) => ref.kind);
    const rest = relatives.length - MOST_RELATIVES;
    return [
      ...fields([...byKind].map(([kind, alike]) => [kind, ...alike.map(lineOf)])),
      ...note(rest > 0 ? `… and ${rest.toLocaleString('en-US')} more` : undefined),
    ];
  };
  return [
    ...groups.flatMap(({ title, relatives }) =>
      section(title, blocksOf(relatives), { count: relatives.length }),
    ),
    ...section('Relations', note(describeUnread(lookup))),
  ];
}

export function conditionsSection(object: KubeObject): Section[] {
  const rows = conditionsOf(object).map(({ type, status, lastTransitionTime, reason, message }) => [
    type,
    status,
    lastTransitionTime && age(lastTransitionTime),
    reason,
    message,
  ]);
  return section('Conditions', table(['Type', 'Status', 'Since', 'Reason', 'Message'], rows));
}

export function ownerLink(object: KubeObject, owner: OwnerReference, lookup: Lookup): Text {
  const isNamespaced = lookup.served(owner)?.namespaced ?? true;
  const namespace = isNamespaced ? object.metadata.namespace : undefined;
  return link(lookup, { ...owner, namespace }, `${owner.kind} ${owner.name}`);
}

export function metadataSection(object: KubeObject, lookup: Lookup): Section[] {
  const { metadata } = object;
  const manager = managerOf(object, lookup);
  const owners = (metadata.ownerReferences ?? []).map((owner) => [
    ownerLink(object, owner, lookup),
    dim(owner.controller ? ' (controller)' : ''),
  ]);
  return section(
    'Metadata',
    fields([
      ['Created', moment(metadata.creationTimestamp)],
      ['Deleted', moment(metadata.deletionTimestamp)],
      ['Owners', ...owners],
      ['Managed by', manager && managerText(manager, lookup)],
      ['Labels', tags(metadata.labels)],
      ['Annotations', ...annotationsOf(object)],
      ['Finalizers', ...(metadata.finalizers ?? [])],
    ]),
  );
}

function managerText(manager: Manager, lookup: Lookup): ReportCell {
  const { type, name, namespace } = manager;
  const served = type && !sameKind(type, RELEASE) && lookup.served(type);
  const text = describeManager(manager);
  const isFound = served && (namespace !== undefined || !served.namespaced);
  return isFound ? link(lookup, { ...served, namespace, name }, text) : text;
}

function annotationsOf(object: KubeObject): ReportCell[] {
  const { [LAST_APPLIED]: copy, ...annotations } = object.metadata.annotations ?? {};
  // Several tools keep a copy of a Secret's values in an annotation of their own.
  if (isSecret(object)) return Object.keys(annotations);
  return Object.entries(annotations).map(([key, value]) => [
    dim(`${key}=`),
    shorten(value, LONGEST_ANNOTATION),
  ]);
}
