export { reportDescription } from './description';
export { reportDiagnosis } from './diagnosis';
export { reportEvents } from './events';
export type { ReportOptions } from './live';
export type { Block, Meter, PageAction, Phrase, Section, Text, Tone, Value } from './sections';
