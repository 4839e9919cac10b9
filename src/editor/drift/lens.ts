import type * as vscode from 'vscode';
import {
  count,
  describeFreshness,
  listSome,
  reasonOf,
  shorten,
  type AddedField,
  type Health,
  type LiveSyncStatus,
} from '../../ops';
import { commandLink } from '../ui/notify';
import { withoutIcons } from '../ui/text';
import { localNote } from './marks';

/** The arguments that name one document of a file to the commands that take manifests. */
export interface DocumentArgs {
  readonly source: string;
  readonly lines: [number, number];
  readonly cluster: string;
}

type Part = string | false | undefined;

/** What a document's lens says, and does when it is clicked. */
export function lensCommand(syncStatus: LiveSyncStatus, args: DocumentArgs): vscode.Command {
  const say = (icon: string, parts: Part[], tooltip?: string) => ({
    ...commandLink(titleOf(icon, parts), 'diff', args),
    tooltip,
  });
  if (syncStatus.state === 'unknown') {
    const { ref, error } = syncStatus;
    const tooltip = reasonOf(error);
    if (ref || error.code !== 'InvalidArgument') return say('question', ['Drift unknown'], tooltip);
    const title = titleOf('question', ['Choose a namespace to see drift']);
    return { ...commandLink(title, 'chooseTarget', { source: args.source }), tooltip };
  }
  const { drift, health, freshness } = syncStatus;
  const doubt = freshness && describeFreshness(freshness);
  if (doubt && syncStatus.state === 'inSync')
    return say('question', ['Drift unknown', shorten(doubt, 80)], doubt);
  const stale = doubt && (freshness.state === 'stale' ? 'stale, reconnecting' : 'not up to date');
  if (!drift.live) return say('circle-large-outline', [`Not on ${args.cluster}`, stale]);
  const { length } = drift.fields;
  const parts = [
    length > 0 ? `Differs in ${count(length, 'field')}` : 'In sync',
    drift.added.length > 0 && addedPart(drift.added),
    health && healthPart(health),
    localNote(drift),
    stale,
  ];
  const tooltip = [
    ...[...drift.fields, ...drift.added].map(({ name }) => name).slice(0, 20),
    doubt ?? health?.reason,
    drift.refusal?.message,
  ];
  return say(length > 0 ? 'diff-modified' : 'check', parts, tooltip.filter(Boolean).join('\n'));
}

function addedPart(added: readonly AddedField[]): string {
  const managers = listSome([...new Set(added.map(({ manager }) => manager))], 2);
  return `${count(added.length, 'field')} added by ${managers}`;
}

function healthPart({ state, reason }: Health): Part {
  return state !== 'unknown' && (state === 'ready' ? state : `${state}: ${shorten(reason, 60)}`);
}

function titleOf(icon: string, parts: Part[]): string {
  // A lens drops an ordinary space after its icon.
  return `$(${icon})\u00a0${withoutIcons(parts.filter(Boolean).join(' · '))}`;
}
