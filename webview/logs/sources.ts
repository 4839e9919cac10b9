import { LineParser, type Line } from './line';
import type { LogSource, PageEvent, SourceState } from './protocol';

const COLOURS = 8;

export interface KnownSource extends LogSource {
  readonly parser: LineParser;
  state: SourceState;
  reason?: string;
}

/** The containers of one reading: their states, and the names and colours that tell them apart. */
export class Sources {
  readonly #byId = new Map<number, KnownSource>();
  /** In order of appearance. */
  readonly pods: string[] = [];
  readonly containers: string[] = [];
  /** Whether the pods have been listed, and what is wrong with that list. */
  listed = false;
  problem?: string;
  #sharedPrefix = 0;

  get all(): KnownSource[] {
    return [...this.#byId.values()];
  }

  /** Takes an event in, and gives the lines that it brings. */
  accept(event: PageEvent): Line[] {
    switch (event.type) {
      case 'lines': {
        const parser = this.#byId.get(event.source)?.parser;
        const text = new TextDecoder().decode(event.utf8);
        return parser ? text.split('\n').map((raw) => parser.line(raw)) : [];
      }
      case 'mark': {
        const parser = this.#byId.get(event.source)?.parser;
        return parser ? [parser.mark(event.kind, event.text, event.time)] : [];
      }
      case 'source':
        Object.assign(this.#byId.get(event.source.id) ?? this.#add(event.source), {
          state: event.state,
          reason: event.reason,
        });
        return [];
      case 'pods':
        this.listed = true;
        this.problem = event.problem;
        return [];
    }
  }

  /** A pod's name without the start that it shares with the others. */
  shortName(pod: string): string {
    return pod.slice(this.#sharedPrefix);
  }

  /** As much of the pod's and the container's name as tells this source from the others. */
  labelOf({ pod, container }: LogSource): string {
    return [this.pods.length > 1 && this.shortName(pod), this.containers.length > 1 && container]
      .filter(Boolean)
      .join(' ');
  }

  colourOf(pod: string): string {
    return `var(--pod-${this.pods.indexOf(pod) % COLOURS})`;
  }

  #add(source: LogSource): KnownSource {
    const known: KnownSource = { ...source, parser: new LineParser(source), state: 'waiting' };
    this.#byId.set(source.id, known);
    if (!this.containers.includes(source.container)) this.containers.push(source.container);
    if (!this.pods.includes(source.pod)) this.pods.push(source.pod);
    this.#sharedPrefix = sharedPrefix(this.pods);
    return known;
  }
}

/** The length of the whole words that all names start with. `db-0` keeps the word before its number. */
function sharedPrefix(names: readonly string[]): number {
  let prefix = /^(.*-)(?!\d{1,3}$)/.exec(names[0] ?? '')?.[1] ?? '';
  while (!names.every((name) => name.startsWith(prefix))) prefix = prefix.replace(/[^-]*-$/, '');
  return prefix.length;
}
