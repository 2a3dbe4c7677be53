export { parseMarkdown, type Block, type ListItem, type Table } from './blocks';
export { findFences, type Fence } from './fences';
export { readLink, webAddress } from './links';
export { openTableHead } from './sections';
export type { Span } from './spans';
