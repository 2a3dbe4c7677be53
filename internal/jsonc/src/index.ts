export { appendToList } from './append';
export { keepComments } from './keep-comments';
export { parseJsonc, type ParsedJsonc } from './parse';
