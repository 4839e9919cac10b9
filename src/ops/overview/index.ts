export { capacityOf, readCapacity, type NodeCapacity } from './capacity';
export { LiveOverview } from './live';
export { describeAllocation, percentOfAllocatable } from './room';
export { overviewSections } from './sections';
export { findRisks } from './survey';
