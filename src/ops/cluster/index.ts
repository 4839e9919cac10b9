export * from './clusters';
export type { Feed, FeedState } from './feed';
export * from './json-request';
export * from './read';
export * from './resource';
export { selectionOf, type Subscription } from './store';
export * from './view';
