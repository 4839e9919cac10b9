import type { HealthMark } from '../shared/protocol';

export type Severity = 'error' | 'warning' | 'info';

export interface Warning {
  readonly severity: Severity;
  readonly text: string;
  /** It stops being true when the writing starts. */
  readonly expires?: true;
}

export interface FieldLine {
  readonly type: 'added' | 'removed' | 'changed';
  readonly field: string;
  readonly from?: string;
  readonly to?: string;
}

export type Section = 'refused' | 'delete' | 'keep' | 'change' | 'create' | 'unchanged';

export interface Row {
  readonly key: string;
  readonly section: Section;
  readonly kind: string;
  readonly name: string;
  readonly fields: readonly FieldLine[];
  /** A sentence beside the fields, or in their place. */
  readonly note?: string;
  /** `restarts pods` */
  readonly badges: readonly string[];
  /** Set if the person chooses whether it is deleted. */
  readonly isTicked?: boolean;
  readonly hasDiff: boolean;
}

export type ConflictChoice = 'leave' | 'take';

export interface Conflict {
  readonly key: string;
  /** `Deployment shop/web` */
  readonly object: string;
  readonly field: string;
  readonly owners: string;
  /** What the owner has set, and what would be written in its place. */
  readonly live?: string;
  readonly wanted?: string;
  /** Another field that would be removed for this one. */
  readonly displaced?: string;
  readonly choice?: ConflictChoice;
}

/** All that the page says before anything is written. */
export interface Sheet {
  readonly title: string;
  /** `namespace shop` */
  readonly namespaces?: string;
  readonly cluster: string;
  readonly server: string;
  readonly isProtected: boolean;
  /** Worst first. */
  readonly warnings: readonly Warning[];
  readonly conflicts: readonly Conflict[];
  readonly rows: readonly Row[];
  /** What must be typed first. */
  readonly names: readonly { readonly kind: string; readonly name: string }[];
  /** The labels of the buttons that go ahead. */
  readonly buttons: readonly string[];
  /** Whether the first button starts with the focus, has to be reached, or is advised against. */
  readonly stance: 'default' | 'deliberate' | 'discouraged';
}

/** What is going on while no answer is awaited. */
export interface Progress {
  readonly phase: 'previewing' | 'applying' | 'watching' | 'ended';
  readonly state: HealthMark['state'];
  readonly text: string;
  /** What the cluster said about a failure. */
  readonly evidence?: readonly string[];
  readonly actions: readonly string[];
  /** By the key of a row. */
  readonly marks: readonly (readonly [string, HealthMark])[];
}

export type ToPage =
  /** `serial` goes up with each preview, and an answer names the one that it is for. */
  | { readonly type: 'sheet'; readonly serial: number; readonly sheet: Sheet }
  | ({ readonly type: 'progress' } & Progress);

export type ToHost =
  | { readonly type: 'ready' }
  | {
      readonly type: 'accept';
      readonly serial: number;
      readonly button: number;
      readonly typed: readonly string[];
    }
  | { readonly type: 'close' }
  | { readonly type: 'tick'; readonly keys: readonly string[]; readonly isTicked: boolean }
  | { readonly type: 'resolve'; readonly keys: readonly string[]; readonly choice: ConflictChoice }
  /** Without a key, that of all objects. */
  | { readonly type: 'diff'; readonly key?: string }
  | { readonly type: 'act'; readonly label: string };
