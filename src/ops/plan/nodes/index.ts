export * from './cordon';
export * from './drain';
export { pdbsCovering } from './pdbs';
export { podsOn } from './pods';
export * from './survey';
export * from './taint';
export * from './verdicts';
