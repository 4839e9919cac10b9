export { Describer, descriptionAsText, type Description } from './description';
export { environmentTitle, type EnvironmentView } from './environment';
export { reportEvents, type ReportOptions } from './events';
export type { Block, Meter, PageAction, Phrase, Section, Text, Tone, Value } from './sections';
export { sectionsAsText } from './text';
export { readHandOver } from './hand-over';
export { handOverAsMarkdown } from './hand-over-markdown';
export { grantSections, holderSections } from './permissions';
export type { SyncTrace } from './synced';
