export * from './bundled';
export * from './defined';
export { schemaAt, type Constraints, type Schema, type ValueType } from './schema';
export * from './served';
export * from './shape';
export * from './kustomization';
