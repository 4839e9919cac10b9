export * from './field-path';
export * from './parse';
export * from './source';
export { parseValue } from './yaml/documents';
export type { FieldPlace } from './yaml/locate';
export * from './yaml/print';
