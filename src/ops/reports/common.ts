// The sections that every kind has.
import { judged, managerOf, relativeGroups, remarkOn, type Relative } from '../around';
import { describeUnread, Lookup } from '../cluster';
import { conditionsOf } from '../health';
import {
  age,
  describeManager,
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
  someRows,
  table,
  tags,
  toneOf,
  type ReportCell,
} from './layout';
import type { Section, Text } from './sections';

const LONGEST_ANNOTATION = 500;
const MOST_RELATIVES = 30;

export function relationSections(object: KubeObject, { cluster, watch }: Lookup): Section[] {
  const lookup = new Lookup(cluster, watch);
  const groups = relativeGroups(object, lookup).map(({ title, relatives }) => ({
    title,
    relatives: judged(relatives, lookup),
  }));
  if (lookup.isLoading) return section('Relations', note('Loading…'));
  const rowOf = (each: Relative): ReportCell[] => {
    const { ref, missing, optional, health } = each;
    const tone = missing && !optional ? 'failed' : health ? toneOf(health) : 'dim';
    return [dim(ref.kind), missing ? ref.name : link(lookup, ref), { text: remarkOn(each), tone }];
  };
  return [
    ...groups.flatMap(({ title, relatives }) =>
      section(title, someRows(['Kind', 'Name', ''], relatives, MOST_RELATIVES, rowOf), {
        count: relatives.length,
      }),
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
