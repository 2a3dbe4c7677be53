import type { Evidence, WorkShare } from './evidence';

const NAMES = new Map([
  ['claude', 'Claude Code'],
  ['codex', 'Codex'],
  ['gemini', 'Gemini'],
]);

/** Such as "Codex" or "Claude Code (opus)". The model `default` is the agent's choice, and has no name. */
export function agentName({ agent, model }: Pick<WorkShare, 'agent' | 'model'>): string {
  return `${NAMES.get(agent) ?? agent}${model && model !== 'default' ? ` (${model})` : ''}`;
}

/** The tokens that `costUsd` leaves out, since their agents report no dollars. */
export function unpricedTokens({ shares = [] }: Pick<Evidence, 'shares'>): number {
  return shares.reduce((sum, { costUsd, tokens }) => sum + (costUsd > 0 ? 0 : tokens), 0);
}

/** Who did what, in a sentence or two. Nothing where Claude Code did it all as planned. */
export function creditsOf({ shares = [] }: Pick<Evidence, 'shares'>): string {
  if (shares.every(({ agent, fallback }) => agent === 'claude' && !fallback)) return '';
  const credit = (verb: string, role: WorkShare['role']) => {
    const names = shares
      .filter((share) => share.role === role && !share.superseded)
      .map((share) => agentName(share) + (share.fallback ? ' as fallback' : ''));
    return names.length > 0 ? `${verb} by ${names.join(' and ')}.` : [];
  };
  return [credit('Built', 'developer'), credit('Reviewed', 'reviewer')].flat().join(' ');
}
