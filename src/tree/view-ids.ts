export const CLUSTERS_VIEW = 'kubeops.clusters';
export const ATTENTION_VIEW = 'kubeops.attention';
export const APPLICATIONS_VIEW = 'kubeops.applications';
export const FORWARDS_VIEW = 'kubeops.forwards';
export const CHANGES_VIEW = 'kubeops.changes';
export const AGENTS_VIEW = 'kubeops.agents';

/** The views whose rows are objects, and so have the row commands and their keys. */
export const ROW_VIEWS = [CLUSTERS_VIEW, ATTENTION_VIEW, APPLICATIONS_VIEW];
/** The same among the webviews, by their folders in `webview/`. */
export const ROW_PAGES = ['table', 'map', 'object', 'overview'];
/** Stands for whichever of those is in front, where a view's id is expected. */
export const PAGE_IN_FRONT = 'page';
