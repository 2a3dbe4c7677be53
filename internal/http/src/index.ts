export * from './lean-fetch';
