export * from './backends';
export * from './owners';
export * from './references';
export * from './selectors';
export { hasRelations, kindsReferringTo, type Via } from './table';
