import type { Worker } from '@citadel/registry';
import { agentName } from '@citadel/spec-store';
import { workerName } from '../cards/heading';
import { button } from '../outbox/message';
import { ownThread } from '../runs/own-thread';
import { bold, lines, rich } from '../text/rich';
import { count } from '../text/units';
import type { Handler } from './request';

export function abilities(worker: Worker): string {
  const { type, agent, model, effort, fallback } = worker;
  const can = type === 'chat' ? 'reads only' : 'edits and runs commands';
  const on = agent === 'claude' ? model : agentName(worker);
  const otherwise = fallback ? `, or on ${agentName(fallback)} at a limit` : '';
  return `${can}, on ${on}${effort ? ` at ${effort} effort` : ''}${otherwise}`;
}

export const role: Handler<'role', 'focus' | 'runner'> = (
  { worker: id },
  { project, place },
  { focus, runner },
) => {
  if (id !== undefined) focus.setWorker(place, project, project.worker(id));
  const worker = focus.worker(place, project);
  const messages = ownThread(runner.thread(project.threadFile(worker.id)), worker)?.messageCount;
  const isHere = focus.project(place) === project;
  const lead = project.served.length > 1 ? `In ${project.name}, plain` : 'Plain';
  const toProject = button(project, `Switch to ${project.name}`, {
    kind: 'project',
    name: project.name,
  });
  return {
    text: lines(
      rich`${lead} messages go to ${bold(workerName(worker))}.`,
      `It ${abilities(worker)}.`,
      messages ? `Its thread has ${count(messages, 'message')}.` : 'Its thread is new.',
    ),
    buttons: [[button(project, 'Workers', { kind: 'workers' }), ...(isHere ? [] : [toProject])]],
    about: { project: project.dir, worker: worker.id },
  };
};
