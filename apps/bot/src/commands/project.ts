import { oneLine } from '@citadel/plain-text';
import { workerName } from '../cards/heading';
import { button } from '../outbox/message';
import { bold, code, lines, rich } from '../text/rich';
import { refusal, type Handler } from './request';

export const project: Handler<'project', 'focus' | 'runs'> = (
  { name },
  { place, project: here },
  { focus, runs },
) => {
  const choices = here.served.map((one) =>
    button(one, oneLine(one.name, 40), { kind: 'project', name: one.name }),
  );
  if (name === undefined) {
    return {
      text: lines(
        bold('Projects'),
        ...here.served.map(
          (one) => rich`${one.name}${one === here && bold(' (active)')} · ${one.dir}`,
        ),
        here.served.length === 1 &&
          rich`Add another with ${code('citadel project add')}, and restart Citadel.`,
        place.topicId !== undefined && 'Choosing one binds this topic to it.',
      ),
      buttons: choices.map((one) => [one]),
    };
  }
  const chosen =
    here.served.find((one) => one.name === name) ??
    here.served.find((one) => one.name.toLowerCase() === name.toLowerCase());
  if (!chosen) return refusal(`There is no project "${name}".`, ...choices.slice(0, 8));
  focus.setProject(place, chosen);
  runs.warmUp(chosen);
  const where = place.topicId === undefined ? 'Now in' : 'This topic is bound to';
  const worker = focus.worker(place, chosen);
  return {
    text: rich`${where} ${bold(chosen.name)}. Plain messages go to ${workerName(worker)}.`,
    buttons: [
      [button(chosen, 'Specs', { kind: 'specs' }), button(chosen, 'Workers', { kind: 'workers' })],
    ],
    about: { project: chosen.dir, worker: worker.id },
  };
};
