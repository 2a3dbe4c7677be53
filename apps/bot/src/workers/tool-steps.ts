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
};

/** A tool call with what it acts on, for a worker whose `output_format` shows that. */
export function toolLine(use: ToolUse): string {
  const own = use.kind === 'host' ? OWN_TOOLS[use.hostTool] : undefined;
  return own ?? `${use.tool} ${use.summary}`.trim();
}

export const kindOfWork = ({ kind }: ToolUse): string => KINDS_OF_WORK[kind] ?? 'Working';
