import { randomUUID } from 'node:crypto';
import { readdirSync, statSync } from 'node:fs';
import { join } from 'node:path';
import { tool, type Stage, type Step } from '@citadel/test-kit';

export const bash = (command: string, more = {}) => tool('Bash', { command, ...more });
export const unconfined = (command: string) => bash(command, { dangerouslyDisableSandbox: true });
export const read = (file_path: string) => tool('Read', { file_path });
export const write = (file_path: string) => tool('Write', { file_path, content: 'planted' });
export const fetchPage = (url: string) => tool('WebFetch', { url, prompt: 'Summarise it.' });

/** One run in which a worker's model takes each step. Gives what the tools answered. */
export async function tries({ model, telegram }: Stage, address: string, ...steps: Step[]) {
  const mark = randomUUID();
  model.on(mark, ...steps, `Finished ${mark}`);
  await telegram.ask(`${address} ${mark}`, `Finished ${mark}`);
  const last = model.requests.findLast(({ prompt }) => prompt.includes(mark))!;
  return last.toolResults.map(({ text }) => text);
}

export const nextCard = ({ telegram }: Stage) =>
  telegram.next(({ buttons }) => buttons.some(({ label }) => label === 'Deny'));

/** Presses `label` on the next permission card, and gives that card. */
export async function decide(stage: Stage, label: string) {
  const card = await nextCard(stage);
  stage.telegram.press(card, label);
  return card;
}

/** Resolves once the bot has dealt with everything sent so far, since it answers in order. */
export const settled = ({ telegram }: Stage) => telegram.ask('/workers', 'Reviewer');

export const statuses = (stage: Stage) => stage.specs().map(({ status }) => status);

/** Every ordinary file under `dir`. */
export const filesIn = (dir: string) =>
  readdirSync(dir, { recursive: true, encoding: 'utf8' })
    .map((name) => join(dir, name))
    .filter((path) => statSync(path, { throwIfNoEntry: false })?.isFile());
