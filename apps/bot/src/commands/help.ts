import type { Worker } from '@citadel/registry';
import { COMMANDS } from '@citadel/router';
import { workerName } from '../cards/heading';
import { button } from '../outbox/message';
import { bold, lines, paragraphs, rich } from '../text/rich';
import type { Handler } from './request';
import { abilities } from './role';

const plainMessages = (worker: Worker) =>
  `Plain messages go to ${workerName(worker)}. It ${abilities(worker)}.`;

export const help: Handler<'help'> = () => ({
  text: paragraphs(
    lines(
      bold('Commands'),
      ...COMMANDS.map(({ usage, description }) => `${usage} · ${description}`),
    ),
    'Plain text goes to the active worker. A reply goes to the worker whose message it answers.',
  ),
});

export const start: Handler<'start', 'focus'> = (_, { project, place }, { focus }) => ({
  text: paragraphs(
    rich`🏰 Citadel is serving ${bold(project.name)}.`,
    lines(
      '1. Write /c and your idea. The consultant reads the code and drafts a spec.',
      '2. Approve it, and run it.',
      '3. Look at the proof, and merge.',
    ),
    plainMessages(focus.worker(place, project)),
  ),
  buttons: [
    [button(project, 'Workers', { kind: 'workers' }), button(project, 'Help', { kind: 'help' })],
  ],
});
