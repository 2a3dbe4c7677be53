import type { RunEvent } from '@citadel/worker-runner';

type ToolUse = Extract<RunEvent, { type: 'tool-use' }>;

const KINDS_OF_WORK: Partial<Record<ToolUse['kind'], string>> = {
  read: 'Reading the project',
  search: 'Reading the project',
  web: 'Looking it up on the web',
  edit: 'Editing files',
  command: 'Running a command',
};

/** Citadel's own tools, whose names mean nothing to the owner. */
const OWN_TOOLS: Partial<Record<string, string>> = {
  finish_spec: 'Handing in the work',
  submit_review: 'Giving its verdict',
  run_spec: 'Queueing a job',
  send_file: 'Sending a file',
  use_skill: 'Reading a skill',
  read_spec: 'Reading a spec',
  git_history: 'Reading the git history',
  propose_note: 'Proposing a note',
  propose_routine: 'Proposing a routine',
};

/** A tool call with what it acts on, for a worker whose `output_format` shows that. */
export function toolLine(use: ToolUse): string {
  if (use.kind === 'host') return OWN_TOOLS[use.hostTool] ?? use.hostTool;
  return `${use.tool} ${use.summary}`.trim();
}

export const kindOfWork = ({ kind }: ToolUse): string => KINDS_OF_WORK[kind] ?? 'Working';
