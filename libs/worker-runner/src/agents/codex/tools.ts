import { sections } from '@citadel/plain-text';
import type { WorkerSettings } from '../../settings';
import { offeredTools } from '../claude/tools';

/** What a worker's `tools`, which have Claude Code's names, come to in Codex. */
export interface Abilities {
  /** Codex reads and searches with commands, so a worker without Bash gets a shell that only reads. */
  shell: 'full' | 'reading' | 'none';
  edits: boolean;
  searchesWeb: boolean;
  /** The tools that Codex lacks, and the runner serves. */
  served: string[];
}

export function abilitiesOf(settings: WorkerSettings): Abilities {
  const offered = offeredTools(settings);
  const has = (...tools: string[]) => tools.some((tool) => offered.includes(tool));
  return {
    shell: has('Bash') ? 'full' : has('Read', 'Grep', 'Glob') ? 'reading' : 'none',
    edits: has('Edit', 'Write'),
    searchesWeb: has('WebSearch'),
    served: ['WebFetch', 'AskUserQuestion', 'TodoWrite'].filter((tool) => has(tool)),
  };
}

const SHELL_NOTES: Record<Abilities['shell'], string> = {
  full: `Your commands run in a sandbox. They can change your working folder. What they write to /tmp \
or the home folder stays in the sandbox, where apply_patch does not reach, so use $TMPDIR for scratch \
files. The rest of the disk is read-only, and credentials are hidden. A server that you start stays \
reachable from your next commands, and ends when you answer. This machine's own sockets and ports are \
closed, except for the ports in the owner's localPorts setting. The owner is asked about any host but \
the package registries and those already allowed. Only when the sandbox stops a command that you need, \
set sandbox_permissions to "require_escalated", with your reason as the justification, which asks the owner.`,
  reading: `Your commands can only read, as with rg, cat, sed and ls. They see your working folder and \
any other that you are told of, without secrets files or Citadel's own state/. They cannot write and have no network, and you \
cannot ask for more.`,
  none: 'You cannot run commands or read files.',
};

/** Codex's own prompt urges it never to stop or ask, and names tools that reach nobody. */
const PRECEDENCE = `Where the instructions from here on differ from those above, these hold. A \
question, a spec, a review or a report that you are blocked can be the whole of your task. Only \
AskUserQuestion, if you have it, or your final answer can ask the owner anything. Instructions name \
such tools without their prefix, mcp__citadel__.`;

/** Stands in for Codex's own account of its sandbox, which is not the one in force. */
export const noteOn = ({ shell, edits }: Abilities): string =>
  sections(PRECEDENCE, SHELL_NOTES[shell], !edits && 'Do not use apply_patch: it is refused.');
