import { oneLine, visible } from '@citadel/plain-text';
import {
  PROOF_DEMANDS,
  proofKindOf,
  specDigest,
  type Spec,
  type SpecStatus,
} from '@citadel/spec-store';
import type { Button, Message } from '../outbox/message';
import type { Project } from '../projects/project';
import { bold, code, join, lines, paragraphs, pre, rich, type Part, type Rich } from '../text/rich';
import { heading, sheetLink } from './heading';
import { STAGE_ICONS } from './stage-icons';
import { specButtons } from './step-buttons';

const STATUS_NAMES: Record<SpecStatus, string> = {
  draft: 'Draft',
  approved: 'Approved',
  rejected: 'Rejected',
  executing: 'Executing',
  done: 'Done',
};

export const specTitle = (spec: Spec, most = 80): string => oneLine(visible(spec.title), most);

/** Its id and title, as messages name a spec. */
export const specName = (spec: Spec): Rich => rich`${code(spec.id)} ${specTitle(spec)}`;

export const specLine = (spec: Spec): Rich =>
  rich`${STAGE_ICONS[spec.status]} ${specName(spec)} · ${spec.status}`;

/** The whole text that an approval binds to, with the buttons for the next steps. */
export function specCard(
  project: Project,
  spec: Spec,
  { note, buttons = specButtons(project, spec) }: { note?: Part; buttons?: Button[][] } = {},
): Message {
  const section = (title: string, items: Part[] = [], separator = '\n') =>
    items.length > 0 && lines(bold(title), join(items, separator));
  const asCode = (text: string) => code(visible(text));
  const proof = proofKindOf(spec);
  const text = paragraphs(
    lines(
      heading(
        project,
        `${STAGE_ICONS[spec.status]} ${STATUS_NAMES[spec.status]}`,
        code(spec.id),
        spec.revision > 1 && `revision ${spec.revision}`,
        `${spec.complexity} complexity`,
        sheetLink(project, spec.id),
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
    section('Proof', [rich`${code(proof)} · ${PROOF_DEMANDS[proof]}`]),
    section('After', spec.after?.map(asCode), ', '),
    spec.issue && section('Issue', [visible(spec.issue)]),
    spec.reason && section('Last note', [visible(spec.reason)]),
  );
  const about = { project: project.dir, spec: { id: spec.id, digest: specDigest(spec) } };
  return { text, buttons, about };
}
