export type { AgentName } from './dialect';
export type { Limit } from './limits';
export type { ModelMessage, ModelRequest } from './request';
export {
  DEFAULT_ANSWER,
  startScriptedModel,
  type Match,
  type OtherAgent,
  type ScriptedModel,
} from './server';
export { apiError, tool, type Step } from './steps';
export { startSubscription, type Subscription } from './subscription';
export { TOKENS } from './dialect';
