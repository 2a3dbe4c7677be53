import { agentName } from '@citadel/spec-store';
import type { RunEvent } from '@citadel/worker-runner';
import { faultText } from './faults';

/** What the owner is told when a run goes to another thread or agent than they would expect. */
export function noticeOfChange(event: RunEvent): string | undefined {
  switch (event.type) {
    case 'thread-lost':
      return 'The earlier thread could not be found, so this is a new one.';
    case 'agent-changed':
      return `🆕 The agent has changed from ${event.from} to ${event.to}, so this is a new thread.`;
    case 'fallback':
      return `↪️ ${agentName(event)} goes on while ${event.agent === event.own ? 'its usual model' : agentName({ agent: event.own })} is paused.`;
    case 'fallback-failed':
      return `⚠️ The fallback cannot take over, so the work waits. ${faultText(event.failure)}`;
    case 'fallback-over':
      return `↩️ ${agentName({ agent: event.own })} is back, and has been told what it missed.`;
    default:
      return undefined;
  }
}
