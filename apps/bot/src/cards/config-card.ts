import { visible } from '@citadel/plain-text';
import { createTwoFilesPatch, OMIT_HEADERS } from 'diff';
import { button, type Message } from '../outbox/message';
import type { HeldChange } from '../projects/config-gate';
import type { Location } from '../projects/locate';
import { bold, code, lines, paragraphs, pre } from '../text/rich';

/** A longer diff comes as a file. */
const INLINE_LIMIT = 8000;

export const changedFiles = ({ from, to }: HeldChange): string[] =>
  Object.keys({ ...from, ...to }).filter((file) => from[file] !== to[file]);

export function configCard(project: Location, change: HeldChange): Message {
  const { from, to, digest } = change;
  const diffs = changedFiles(change).map((file) => ({
    path: visible(`config/${file}`),
    diff: visible(diff(from[file], to[file])),
  }));
  const whole = diffs.map(({ path, diff }) => `--- ${path}\n+++ ${path}\n${diff}`).join('\n');
  const inline = whole.length <= INLINE_LIMIT;
  return {
    text: paragraphs(
      lines(
        bold(`🛡 The configuration of ${project.name} changed`),
        'A worker could have done this, so it applies only if you confirm it.',
      ),
      ...diffs.map(({ path, diff }) => lines(code(path), inline && pre(diff, 'diff'))),
    ),
    file: inline ? undefined : { name: 'config.diff', bytes: Buffer.from(whole) },
    buttons: [
      [
        button(project, 'Apply', { kind: 'config', seen: digest, apply: true }, 'success'),
        button(project, 'Keep the old one', { kind: 'config', seen: digest, apply: false }),
      ],
    ],
  };
}

function diff(before = '', after = ''): string {
  const options = { context: 2, headerOptions: OMIT_HEADERS, maxEditLength: 2000 };
  return createTwoFilesPatch('', '', before, after, '', '', options) ?? `Replaced by:\n${after}`;
}
