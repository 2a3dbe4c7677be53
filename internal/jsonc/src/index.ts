export { removeValue, setValue } from './edit';
export { keepComments } from './keep-comments';
export { parseJsonc, type ParsedJsonc } from './parse';
