import { stringifyJson, type TypeRef } from '../../model';
import type { Schema } from '../../schema';
import type { Fault } from './fault';

/** What an object and its schema tell, whatever is around them. */
interface OwnFaults {
  readonly isPatch: boolean;
  readonly ofFields: readonly Fault[];
  readonly ofWorkload: readonly Fault[];
}

interface KnownSchema {
  readonly schema: Schema;
  readonly origin: string;
}

/** For a text that is being typed, in which a keystroke changes one object of many. */
export class CheckedObjects {
  #current = new Map<string, KnownSchema & { readonly faults: OwnFaults }>();
  #former = this.#current;

  /** Begins the next check of the text. What the last one did not ask for is forgotten. */
  renew(): void {
    this.#former = this.#current;
    this.#current = new Map();
  }

  get(object: TypeRef, { schema, origin }: KnownSchema, check: () => OwnFaults): OwnFaults {
    const key = stringifyJson(object);
    const last = this.#former.get(key);
    const faults = last?.schema === schema && last.origin === origin ? last.faults : check();
    this.#current.set(key, { schema, origin, faults });
    return faults;
  }
}
