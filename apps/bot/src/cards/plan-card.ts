import { visible } from '@citadel/plain-text';
import { specDigest, type Spec } from '@citadel/spec-store';
import { button, type Button, type Message } from '../outbox/message';
import type { Project } from '../projects/project';
import { code, join, lines, paragraphs, rich, type Part } from '../text/rich';
import { count } from '../text/units';
import { heading } from './heading';
import { specTitle } from './spec-card';

/** Telegram shows at most 100 buttons on a message. */
export const MOST_ON_A_PLAN = 90;
const ROW = 6;

/** Specs in the order in which they are built. Its buttons die when any of their texts changes. */
export function planCard(project: Project, specs: readonly Spec[], note?: Part): Message {
  const numbers = new Map(specs.map(({ id }, at) => [id.toLowerCase(), at + 1]));
  const rows = specs.map((spec, at) => {
    const after = spec.after?.map((id) => numbers.get(id.toLowerCase()) ?? code(id)) ?? [];
    const remarks = [
      code(spec.id),
      after.length > 0 && rich`after ${join(after, ', ')}`,
      spec.revision > 1 && `revision ${spec.revision}`,
      spec.proof === 'review' && 'untested',
      spec.status !== 'draft' && spec.status,
    ];
    return join([`${at + 1}. ${specTitle(spec)}`, ...remarks], ' · ');
  });

  const issues = new Set(specs.flatMap(({ issue }) => issue ?? []));
  const seen = specs.map((spec) => ({ id: spec.id, seen: specDigest(spec) }));
  const decide = (label: string, run: boolean) =>
    button(project, label, { kind: 'approve-all', specs: seen, run }, run ? 'success' : undefined);
  const hasDrafts = specs.some(({ status }) => status === 'draft');
  const opening = specs
    .slice(0, MOST_ON_A_PLAN)
    .map(({ id }, at) => button(project, String(at + 1), { kind: 'spec', id }));
  const buttons: Button[][] = [];
  while (opening.length > 0) buttons.push(opening.splice(0, ROW));
  buttons.push(
    hasDrafts
      ? [decide('Approve all and run', true), decide('Only approve', false)]
      : [decide('Run all', true)],
  );
  return {
    text: paragraphs(
      heading(project, '🗺 Plan', count(specs.length, 'spec')),
      note,
      lines(...rows),
      lines(...[...issues].map((issue) => `Issue: ${visible(issue)}`)),
      'Tap a number to read that spec. Nothing lands until you merge.',
    ),
    buttons,
    about: { project: project.dir },
  };
}
