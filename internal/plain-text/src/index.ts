export * from './graphemes';
export * from './visible';
export * from './wording';
