// The words in which rules are written.
import { closestTo } from '../../../manifest';
import {
  isRecord,
  listSome,
  valueAt,
  valuesAt,
  type FieldPath,
  type Located,
  type TypeRef,
} from '../../../model';
import { isPlaceholder } from '../../contents';
import { countsWhenEmpty } from '../../required';
import { amountOf } from '../../values';
import { didYouMean, fieldLabelOf, missingField, type Fault } from '../fault';
import { LABEL_KEY, LABEL_VALUE, PORT_NAME, type Format } from '../formats';

/** By the end of a Go type's name, such as `core.v1.Container`. */
export type Rules = Readonly<Record<string, (part: Part) => void>>;

const HIGHEST_PORT = 65_535;

/**
 * One map of an object. A field is named as in `ports[].name`. A value that is a placeholder, or
 * has the wrong type, is passed over, and so is empty text where Go takes it for no value.
 */
export class Part {
  readonly #map: unknown;

  constructor(
    readonly object: TypeRef,
    readonly path: FieldPath,
    private readonly faults: Fault[],
  ) {
    this.#map = valueAt(object, path);
  }

  /** The key that it is under, or that its list is under. */
  get key(): string {
    return String(this.path.findLast((step) => typeof step === 'string'));
  }

  /** The same part, for what only some servers refuse. */
  get doubtful(): Part {
    return new DoubtfulPart(this.object, this.path, this.faults);
  }

  get(field: string): unknown {
    return valueAt(this.#map, stepsOf(field)) ?? undefined;
  }

  has(field: string): boolean {
    const value = this.get(field);
    return value !== undefined && value !== '' && !(Array.isArray(value) && value.length === 0);
  }

  /** Undefined if it cannot be told. */
  text(field: string, ifAbsent?: string): string | undefined {
    return this.has(field) ? this.texts(field)[0]?.value : ifAbsent;
  }

  /** NaN, with which no comparison holds, if it cannot be told. */
  number(field: string, ifAbsent = NaN): number {
    const value = this.get(field) ?? ifAbsent;
    return typeof value === 'number' ? value : NaN;
  }

  texts(field: string): Located<string>[] {
    return this.#values(field).flatMap(({ value, path }) => {
      const text = value === null && typeof path.at(-1) === 'number' ? '' : value;
      return typeof text === 'string' && (text !== '' || countsWhenEmpty(path))
        ? { value: text, path }
        : [];
    });
  }

  /** The keys of a map, each at its own path, without a patch's directives such as `$patch`. */
  keys(field: string): Located<string>[] {
    return this.#values(field).flatMap(({ value, path }) =>
      Object.keys(isRecord(value) ? value : {})
        .filter((key) => !key.startsWith('$') && !isPlaceholder(key))
        .map((key) => ({ value: key, path: [...path, key] })),
    );
  }

  parts(...fields: string[]): Part[] {
    return fields
      .flatMap((field) => this.#values(field))
      .filter(
        ({ value, path }) => isRecord(value) || (value === null && typeof path.at(-1) === 'number'),
      )
      .map(({ path }) => this.at(path));
  }

  /** Another part of the same object. */
  at(path: FieldPath): Part {
    return new Part(this.object, path, this.faults);
  }

  pathOf(field: string): FieldPath {
    return [...this.path, ...stepsOf(field)];
  }

  report(fault: Omit<Fault, 'severity'> & Partial<Fault>): void {
    this.add({ severity: 'error', ...fault });
  }

  /** The value is wrong, whatever the other fields say. */
  refuse(at: string | FieldPath, message: string, more?: Partial<Fault>): void {
    const path = typeof at === 'string' ? this.pathOf(at) : at;
    this.report({ code: 'bad-value', message: message + didYouMean(more?.meant), path, ...more });
  }

  /** The field does not go with another, or with the lack of one. */
  conflict(at: string | FieldPath, message: string): void {
    this.refuse(at, message, { code: 'conflict' });
  }

  /** `when` completes "is required", as in "when type is Local". */
  needs(field: string, when?: string): void {
    const within = stepsOf(field).map((_, end, steps) => valueAt(this.#map, steps.slice(0, end)));
    if (this.has(field) || within.some(isPlaceholder)) return;
    const fault = missingField(this.pathOf(field));
    this.add(
      when
        ? { ...fault, message: `The field "${fieldLabelOf(fault.path)}" is required ${when}.` }
        : fault,
    );
  }

  forbids(field: string, when: string): void {
    if (this.has(field) && !isPlaceholder(this.get(field)))
      this.conflict(field, `${fieldLabelOf(this.pathOf(field))} cannot be set ${when}.`);
  }

  needsAny(...fields: string[]): void {
    if (fields.some((field) => this.has(field))) return;
    const message = `${this.path.length > 0 ? fieldLabelOf(this.path) : this.object.kind} needs one of ${fields.join(', ')}.`;
    this.report({ code: 'missing-field', message, path: this.path });
  }

  atMostOne(...fields: string[]): void {
    const [first, second] = Object.keys(this.get('') ?? {}).filter(
      (key) => fields.includes(key) && this.has(key),
    );
    if (first && second) this.forbids(second, `together with ${first}`);
  }

  exactlyOne(...fields: string[]): void {
    this.needsAny(...fields);
    this.atMostOne(...fields);
  }

  /** For the enums that the schema does not have. */
  among(field: string, allowed: readonly string[], when = ''): void {
    for (const { value, path } of this.texts(field)) {
      if (allowed.includes(value)) continue;
      const choice = `${allowed.length > 1 ? 'one of ' : ''}${listSome(allowed, 12)}`;
      this.refuse(path, `${fieldLabelOf(path)} must be ${choice}${when && ` ${when}`}.`, {
        meant: closestTo(value, allowed),
        code: when ? 'conflict' : 'bad-value',
      });
    }
  }

  matches(field: string, format: Format): void {
    for (const text of this.texts(field)) this.fits(text, format);
  }

  keysMatch(field: string, format: Format): void {
    for (const key of this.keys(field)) this.fits(key, format, { isInKey: true });
  }

  fits({ value, path }: Located<string>, format: Format, more?: Partial<Fault>): void {
    if (format.fits(value) || isPlaceholder(value)) return;
    const hyphenated = value.trim().replace(/[\s_]+/g, '-');
    const meant = [hyphenated, hyphenated.toLowerCase()].find(format.fits);
    const message = `This is not a valid ${format.what}. It takes ${format.words}.`;
    this.report({ code: 'bad-format', message, path, meant, ...more });
  }

  labels(field: string, more?: Partial<Fault>): void {
    for (const key of this.keys(field)) {
      this.fits(key, LABEL_KEY, { ...more, isInKey: true });
      const value = valueAt(this.object, key.path);
      if (typeof value === 'string') this.fits({ value, path: key.path }, LABEL_VALUE, more);
    }
  }

  within(field: string, least: number, most = Infinity): void {
    const range = most === Infinity ? `${least} or more` : `between ${least} and ${most}`;
    for (const { value, path } of this.#values(field))
      if (typeof value === 'number' && (value < least || value > most))
        this.refuse(path, `${fieldLabelOf(path)} must be ${range}.`);
  }

  notNegative(...fields: string[]): void {
    for (const field of fields) this.within(field, 0);
  }

  /** Each quantity of a map. */
  amountsNotNegative(field: string): void {
    for (const { value, path } of this.keys(field))
      if (amountOf(valueAt(this.object, path)) < 0)
        this.refuse(path, `${value} must be 0 or more.`);
  }

  /** A number. Where Go reads 0 as no value, `isOptional` lets it pass. */
  port(field: string, { isOptional = false } = {}): void {
    if (!isOptional || this.get(field) !== 0) this.within(field, 1, HIGHEST_PORT);
  }

  portOrName(field: string, options?: { isOptional: boolean }): void {
    this.port(field, options);
    if (!this.#isQuotedNumber(field, 'the name of a port')) this.matches(field, PORT_NAME);
  }

  /** Gives the number, or that of the percentage. */
  countOrPercent(field: string, { mostPercent = 100, ifAbsent = NaN } = {}): number {
    const text = this.get(field) === '' ? '' : this.text(field);
    this.notNegative(field);
    if (text === undefined) return this.number(field, ifAbsent);
    if (this.#isQuotedNumber(field, 'text')) return NaN;
    const percent = Number(/^(\d+)%$/.exec(text)?.[1]);
    if (Number.isNaN(percent))
      this.refuse(field, `${field} must be a number, or a percentage such as 25%.`);
    if (percent > mostPercent) this.refuse(field, `${field} must be at most ${mostPercent}%.`);
    return percent;
  }

  unique(what: string, ...fields: string[]): void {
    const seen = new Set<unknown>();
    for (const { value, path } of fields.flatMap((field) => this.#values(field))) {
      if (!value || seen.size < seen.add(value).size) continue;
      const message = `Another ${what} has the same ${fieldLabelOf(path)}.`;
      this.report({ code: 'duplicate-item', message, path });
    }
  }

  protected add(fault: Fault): void {
    this.faults.push(fault);
  }

  #isQuotedNumber(field: string, reading: string): boolean {
    if (!/^[1-9]\d*$|^0$/.test(this.text(field) ?? '')) return false;
    const message = `In quotes, this is ${reading}, and not a number. Remove the quotes.`;
    this.refuse(field, message, { code: 'wrong-type', quotes: 'remove' });
    return true;
  }

  #values(field: string): Located[] {
    return valuesAt(this.object, field, this.path).filter(({ value }) => !isPlaceholder(value));
  }
}

function stepsOf(field: string): string[] {
  return field.includes('.') ? field.split('.') : field ? [field] : [];
}

class DoubtfulPart extends Part {
  protected override add(fault: Fault): void {
    const message = `${fault.message} Some versions of Kubernetes accept it all the same.`;
    super.add({ ...fault, severity: 'warning', message });
  }
}
