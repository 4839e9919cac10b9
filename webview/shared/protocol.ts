/** To any page: what it shows, and on which cluster. */
export interface Heading {
  readonly type: 'heading';
  /** To keep, so that the tab can be filled again after a reload of the window. */
  readonly request: object;
  /** `Deployment shop/web` */
  readonly subject: string;
  readonly cluster: string;
  readonly isProtected: boolean;
}

/** From any page, as it gets or loses the keyboard's focus. */
export interface PageFocus {
  readonly type: 'focus' | 'blur';
}

/** Any page sends this back, by which time it has taken in all earlier messages. */
export interface Echo {
  readonly type: 'echo';
}

/** From a page whose rows are objects. */
export type RowRequest =
  | { readonly type: 'select'; readonly keys: readonly string[] }
  | { readonly type: 'open'; readonly key: string }
  | { readonly type: 'menu' };

/** The answer to `menu`: what the selected rows have in common. */
export interface RowMenu {
  readonly type: 'menu';
  readonly traits: string;
}

/** An object's health, and its reason in words. */
export interface HealthMark {
  readonly state: 'ready' | 'progressing' | 'failed' | 'terminating' | 'unknown';
  readonly reason: string;
}

/** From a page of sections. The keys are those of `keyOf`. */
export type SectionsRequest = RowRequest | { readonly type: 'act'; readonly key: string };

/** Names a link's object or an action to the host, which accepts only those that it has sent. */
export const keyOf = (offered: object) => JSON.stringify(offered);
