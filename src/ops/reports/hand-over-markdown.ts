import type { TimelineEntry } from '../around';
import { count, maskCredentials, TIMELINE_CAVEAT, type Ref } from '../model';
import type { HandOver, Recovery } from './hand-over';
import { codeBlock, headed, inline, markdownTable } from './markdown';

type Entry = Pick<TimelineEntry, 'time' | 'ref' | 'summary' | 'by' | 'times'>;

const MOST_ENTRIES = 60;
const MOST_WARNINGS = 10;
const MOST_FAULTS = 50;

const nameOf = ({ kind, name }: Ref) => `${kind} ${name}`;
/** The reader may be in another zone, on another day. */
const utc = (time: string) => `${new Date(time).toISOString().slice(0, 19).replace('T', ' ')} UTC`;

/** It is made to be pasted elsewhere, so credentials are masked as they are for agents. */
export function handOverAsMarkdown(handOver: HandOver): string {
  const { subject, cluster, time, state, faults, recoveries, timeline, gaps } =
    maskCredentials(handOver);
  const own = timeline.filter(({ source }) => source === 'journal');
  const notable = timeline.filter(({ group }) => group !== 'routine');
  const blocks = [
    `# ${inline(`${subject} on cluster ${cluster}`)}`,
    inline(`As of ${utc(time)}. ${state}`),
    ...headed('Cause', [
      ...faults.slice(0, MOST_FAULTS).flatMap(faultBlocks),
      ...leftOut(faults.length - MOST_FAULTS, 'more problem'),
    ]),
    ...headed('Recovered', recoveries.flatMap(recoveryBlocks)),
    ...headed('Changes made through Kube Ops', entryTable(own)),
    ...headed('Timeline', entryTable(notable)),
    ...headed('What this leaves out', [...gaps, TIMELINE_CAVEAT].map(inline)),
  ];
  return `${blocks.join('\n\n')}\n`;
}

function faultBlocks({ ref, reason, findings, changes }: HandOver['faults'][number]): string[] {
  const explained = findings.flatMap(({ message, since, evidence }) => [
    inline(since ? `${message} It began at ${utc(since)}.` : message),
    ...codeBlock(evidence),
  ]);
  return [
    `### ${inline(nameOf(ref))}`,
    ...(explained.length > 0 ? explained : [inline(reason)]),
    ...(changes.length > 0 ? ['Changes before the problem began:', ...entryTable(changes)] : []),
  ];
}

function recoveryBlocks({ ref, time, warnings }: Recovery): string[] {
  const lines = warnings
    .slice(0, MOST_WARNINGS)
    .reverse()
    .map((entry) => cellsOf(entry).slice(0, 3).join('  '));
  return [
    `### ${inline(nameOf(ref))}`,
    time
      ? `It recovered by ${utc(time)}, when it last became ready. It had these warnings:`
      : 'It is healthy now, and the cluster does not record since when. It had these warnings:',
    ...codeBlock(lines),
  ];
}

/** The newest entries, in the order in which they happened. */
function entryTable(newestFirst: readonly Entry[]): string[] {
  const rows = newestFirst.slice(0, MOST_ENTRIES).reverse().map(cellsOf);
  return [
    ...leftOut(newestFirst.length - rows.length, 'earlier row'),
    ...markdownTable(['When', 'Object', 'What', 'By'], rows),
  ];
}

function cellsOf({ time, ref, summary, by = '', times }: Entry): string[] {
  const what = times && times > 1 ? `${summary} (${times} times)` : summary;
  return [time ? utc(time) : 'Not recorded', nameOf(ref), what, by];
}

function leftOut(amount: number, noun: string): string[] {
  return amount > 0 ? [`This leaves out ${count(amount, noun)}.`] : [];
}
