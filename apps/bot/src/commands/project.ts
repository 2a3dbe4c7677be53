import { oneLine } from '@citadel/plain-text';
import { workerName } from '../cards/heading';
import { button } from '../outbox/message';
import { Refusal } from '../refusal';
import { warmUp } from '../runs/warm-up';
import { bold, code, lines, rich } from '../text/rich';
import type { Handler } from './request';

export const project: Handler<'project'> = ({ name }, { bot, place, project: here }) => {
  const choices = bot.projects.map((one) =>
    button(one, oneLine(one.name, 40), { kind: 'project', name: one.name }),
  );
  if (name === undefined) {
    return {
      text: lines(
        bold('Projects'),
        ...bot.projects.map(
          (one) => rich`${one.name}${one === here && bold(' (active)')} · ${one.dir}`,
        ),
        bot.projects.length === 1 &&
          rich`Add another with ${code('citadel project add')}, and restart Citadel.`,
        place.topicId !== undefined && 'Choosing one binds this topic to it.',
      ),
      buttons: choices.map((one) => [one]),
    };
  }
  const chosen =
    bot.projects.find((one) => one.name === name) ??
    bot.projects.find((one) => one.name.toLowerCase() === name.toLowerCase());
  if (!chosen) throw new Refusal(`There is no project "${name}".`, choices.slice(0, 8));
  bot.focus.setProject(place, chosen);
  warmUp(bot, chosen);
  const where = place.topicId === undefined ? 'Now in' : 'This topic is bound to';
  const worker = bot.focus.worker(place, chosen);
  return {
    text: rich`${where} ${bold(chosen.name)}. Plain messages go to ${workerName(worker)}.`,
    buttons: [
      [button(chosen, 'Specs', { kind: 'specs' }), button(chosen, 'Workers', { kind: 'workers' })],
    ],
    about: { project: chosen.dir, worker: worker.id },
  };
};
