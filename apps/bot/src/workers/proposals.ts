import { fingerprint } from '@citadel/paths';
import { visible } from '@citadel/plain-text';
import type { Routine, RoutineEntry } from '@citadel/registry';
import type { HostTool, ToolReply } from '@citadel/worker-runner';
import { proposalCard } from '../cards/proposal-cards';
import type { Secrets } from '../home/secrets';
import type { Message } from '../outbox/message';
import { tryEdit } from '../projects/edit-config';
import type { Project } from '../projects/project';
import { isKept, keeping, type Proposal } from '../projects/proposal';
import { Refusal } from '../refusal';

type Propose = (proposal: Proposal) => Promise<ToolReply>;

/** Without `propose`, a tool only describes itself, for a process that is started ahead. */
export const noteTool = (propose?: Propose): HostTool => ({
  name: 'propose_note',
  description:
    'When the owner tells you to remember something, proposes it as a note that every worker ' +
    'gets from then on. It counts once the owner taps Keep.',
  input: {
    type: 'object',
    properties: {
      text: { type: 'string', maxLength: 500, description: 'A sentence that stands alone.' },
    },
    required: ['text'],
  },
  handler: propose && ((input) => propose({ note: asShown((input as { text: string }).text) })),
});

export const routineTool = (propose?: Propose): HostTool => ({
  name: 'propose_routine',
  description:
    'When the owner asks for something on a schedule, proposes it as a routine. It counts once ' +
    'the owner taps Keep. Give "prompt" or "run". To change a routine, read it in ' +
    'config/project_roles.json and give its id.',
  input: {
    type: 'object',
    additionalProperties: false,
    properties: {
      id: { type: 'string', description: 'A slug, such as flaky-tests.' },
      cron: { type: 'string', description: "Five fields, in the owner's time zone." },
      timezone: { type: 'string', description: 'An IANA name, only if the owner names a zone.' },
      prompt: {
        type: 'string',
        maxLength: 2000,
        description:
          'The task for a worker that has not seen this conversation. It can read, and run nothing: tell the owner if that limits the task.',
      },
      worker: { type: 'string', description: "That worker's id. Default: consultant." },
      run: { enum: ['all'], description: 'Starts the approved specs.' },
    },
    required: ['id', 'cron'],
  },
  handler: propose && ((input) => propose({ routine: routineFrom(input as RoutineEntry) })),
});

/** The registry judges it before the owner sees it. */
function routineFrom({ id, cron, timezone, worker, prompt, run }: RoutineEntry): Routine {
  const task = prompt && { worker: worker ?? 'consultant', prompt: asShown(prompt) };
  return { id, cron, ...(timezone && { timezone }), ...task, ...(run && { run }) } as Routine;
}

/** Telegram turns tabs into spaces and trims a text, and what is kept must be what was shown. */
const asShown = (text: string) => text.replaceAll('\t', ' ').replaceAll('\r\n', '\n').trim();

/** Shows the owner a proposal, and does not wait for their word. Throws if it could not be kept. */
export function offer(
  proposal: Proposal,
  { project, runId, secrets }: { project: Project; runId: string; secrets: Secrets },
  show: (card: Message) => void,
): ToolReply {
  for (const text of 'note' in proposal ? [proposal.note] : Object.values(proposal.routine)) {
    if (visible(text) !== text) throw new Refusal('Not shown: it holds invisible characters.');
    if (secrets.redact(text) !== text) throw new Refusal('Not shown: it holds a secret.');
  }
  if (isKept(project, proposal)) return { text: 'The owner has already kept this.' };
  tryEdit(project, keeping(proposal));
  show(proposalCard(project, proposal, `${runId}:${fingerprint(proposal)}`));
  return { text: 'The owner sees it on a card. It is not kept until they tap Keep.' };
}

/** The owner's notes, for the end of a system prompt: what comes before them stays in the cache. */
export function notesOf({ settings: { notes } }: Project): string {
  const items = notes.map((note) => `- ${note.replaceAll('\n', '\n  ')}`);
  return items.length > 0 ? `The owner's notes for all workers:\n${items.join('\n')}` : '';
}
