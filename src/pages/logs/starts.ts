import type { Level } from '../../../webview/logs/line';

/** What starts an entry in any container, if the line has a level: that level, a time, JSON or logfmt. */
const USUAL_HEAD =
  /^(?: {0,2}\[?(?:TRA|DEB|DBG|INF|NOTICE|WAR|WRN|ERR|SEVERE|FATAL|CRIT)[A-Z]*\b|\[?(?:trace|trce|silly|verbose|debug|dbug|info|warn|warning|error|fail|crit)[:\]]|[IWEF]\d{4} |\[?\d[\d/-]*[T :]\d|\{"|\w+=)/;
/** The first word of a line or, as with a time or an address, its first number and what follows it. */
const LEAD = /^([^\w\s]{0,3})(?:[A-Za-z]{1,20}|\d{1,20}([^\w\s]))/;
/** Leads that a sentence does not have, so that one line is proof enough. */
const FORMAL_LEAD = /^\{|\d/;
const PROOF = 2;
const MOST_LEADS = 200;

/** Learns how one container starts its entries. */
export class Starts {
  readonly #withLevel = new Set<string>();
  /** How often each lead has started an entry that had no level. */
  readonly #plain = new Map<string, number>();

  learn(text: string, level: Level | undefined): void {
    const lead = leadOf(text);
    if (!lead) return;
    if (level && this.#withLevel.size < MOST_LEADS) this.#withLevel.add(lead);
    if (this.#plain.size >= MOST_LEADS && !this.#plain.has(lead)) return;
    if (FORMAL_LEAD.test(lead)) this.#plain.set(lead, PROOF);
    else if (!level) this.#plain.set(lead, (this.#plain.get(lead) ?? 0) + 1);
  }

  /** Whether a line looks like the start of an entry. A level alone may be a word in a message. */
  include(text: string, level: Level | undefined): boolean {
    if (level) return USUAL_HEAD.test(text) || this.#withLevel.has(leadOf(text));
    return (this.#plain.get(leadOf(text)) ?? 0) >= PROOF;
  }
}

function leadOf(text: string): string {
  const [lead = '', before = '', after] = LEAD.exec(text) ?? [];
  return after ? `${before}0${after}` : lead;
}
