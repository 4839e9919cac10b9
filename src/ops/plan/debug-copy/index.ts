export * from './plan';
export { WAITING_SHELL } from './spec';
