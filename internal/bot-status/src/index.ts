export * from './link';
export * from './status';
