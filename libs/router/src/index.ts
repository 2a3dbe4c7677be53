export type { Command, CommandDefinition, CommandInfo, CommandOf, Parser, Routed } from './command';
export { CITADEL_COMMANDS } from './commands';
export { noArguments, oneId } from './parsers';
export { COMMANDS, createRouter, route, type RouteOptions, type Router } from './route';
export { distinctIds } from './typing';
