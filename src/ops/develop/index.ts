export { expandReferences } from './env/expand';
