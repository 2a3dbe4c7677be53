import { oneLine, visible } from '@citadel/plain-text';
import { specDigest, type Spec, type SpecStatus } from '@citadel/spec-store';
import { button, type Button, type Message } from '../outbox/message';
import type { Project } from '../projects/project';
import type { Services } from '../services';
import { bold, code, join, lines, paragraphs, pre, rich, type Part, type Rich } from '../text/rich';
import { heading } from './heading';

const STATUS: Record<SpecStatus, { icon: string; name: string }> = {
  draft: { icon: '📝', name: 'Draft' },
  approved: { icon: '👍', name: 'Approved' },
  rejected: { icon: '🚫', name: 'Rejected' },
  executing: { icon: '⚙️', name: 'Executing' },
  done: { icon: '✅', name: 'Done' },
};

export const specTitle = (spec: Spec, most = 80): string => oneLine(visible(spec.title), most);

/** Its id and title, as messages name a spec. */
export const specName = (spec: Spec): Rich => rich`${code(spec.id)} ${specTitle(spec)}`;

export const specLine = (spec: Spec): Rich =>
  rich`${STATUS[spec.status].icon} ${specName(spec)} · ${spec.status}`;

/** The whole text that an approval binds to, with the buttons for the next steps. */
export function specCard(
  services: Pick<Services, 'projects'>,
  project: Project,
  spec: Spec,
  { note, buttons = specButtons(project, spec) }: { note?: Part; buttons?: Button[][] } = {},
): Message {
  const { icon, name } = STATUS[spec.status];
  const section = (title: string, items: Part[] = [], separator = '\n') =>
    items.length > 0 && lines(bold(title), join(items, separator));
  const asCode = (text: string) => code(visible(text));
  const text = paragraphs(
    lines(
      heading(
        services,
        project,
        `${icon} ${name}`,
        code(spec.id),
        spec.revision > 1 && `revision ${spec.revision}`,
        `${spec.complexity} complexity`,
      ),
      bold(visible(spec.title)),
    ),
    note,
    section('Problem', [visible(spec.problem)]),
    section('Approach', [visible(spec.approach)]),
    section(
      'Acceptance',
      spec.acceptance.map((criterion, index) => `${index + 1}. ${visible(criterion)}`),
    ),
    section('Files', spec.files.map(asCode), ', '),
    section(
      'Checks',
      spec.checks?.map((command) => pre(visible(command))),
    ),
    section('After', spec.after?.map(asCode), ', '),
    spec.reason && section('Last note', [visible(spec.reason)]),
  );
  const about = { project: project.dir, spec: { id: spec.id, digest: specDigest(spec) } };
  return { text, buttons, about };
}

/** Each carries the digest of the text shown, so that a revision makes it stale. */
export function specButtons(project: Project, spec: Spec): Button[][] {
  const { id } = spec;
  const seen = specDigest(spec);
  const revise = button(project, 'Revise', { kind: 'revise', id, seen });
  const reject = button(project, 'Reject', { kind: 'reject', id, seen }, 'danger');
  switch (spec.status) {
    case 'draft':
      return [
        [
          button(project, 'Approve', { kind: 'approve', ids: [id], seen }, 'success'),
          button(project, 'Approve and run', { kind: 'approve-run', id, seen }),
        ],
        [revise, reject],
      ];
    case 'approved':
      return [[runButton(project, spec)], [revise, reject]];
    case 'rejected':
      return [[revise]];
    default:
      return [];
  }
}

export function runButton(project: Project, spec: Spec, label = 'Run'): Button {
  return button(project, label, { kind: 'run', ids: [spec.id], seen: specDigest(spec) }, 'primary');
}

export const showButton = (project: Project, id: string): Button =>
  button(project, 'Show it', { kind: 'spec', id });
