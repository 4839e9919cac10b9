export { findProgram } from './locate';
export * from './run';
export * from './stop';
export * from './survivor';
