export * from './apply';
export * from './conflicts';
export * from './delete';
export { withEncodedData } from './desired';
export * from './displaced';
export * from './handover';
export { ignoredIn, keepIgnored } from './ignored';
export { groupByApplyOrder } from './order';
export * from './prerequisites';
