export * from './cut';
export * from './graphemes';
export * from './visible';
export * from './wording';
