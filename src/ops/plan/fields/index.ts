export * from './differences';
export { ownersOf } from './owners';
export * from './steps';
