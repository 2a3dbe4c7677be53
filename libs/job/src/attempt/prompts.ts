import { sections } from '@citadel/plain-text';
import {
  CHECK_VERDICTS,
  type CheckEvidence,
  type Evidence,
  proofKindOf,
  type Spec,
} from '@citadel/spec-store';
import { hindrances } from '../checks/compare';
import { allChecks, type JobOrder, planOf } from '../order/order';
import type { JobSoFar } from '../record/stored-job';
import { PROOF_BRIEFS, reportProof } from './proof-prompts';
import { isMendable } from './second-round';

const section = (title: string, body: string | undefined) => (body ? `## ${title}\n\n${body}` : '');
export const bullets = (items: readonly string[]) => items.map((item) => `- ${item}`).join('\n');

/** A fence that nothing in `text` can close. */
export function fenced(text: string): string {
  const longest = (text.match(/`{3,}/g) ?? []).reduce((most, run) => Math.max(most, run.length), 2);
  const fence = '`'.repeat(longest + 1);
  return `${fence}\n${text.trimEnd()}\n${fence}`;
}

export function describeSpec(spec: Spec): string {
  return sections(
    `# ${spec.title}`,
    section('Problem', spec.problem),
    section('Approach', spec.approach),
    section(
      'Acceptance criteria',
      spec.acceptance.map((text, at) => `${at + 1}. ${text}`).join('\n'),
    ),
    section('Files', bullets(spec.files)),
  );
}

export function describeChecks(checks: CheckEvidence[]): string {
  return sections(
    ...checks.flatMap(({ command, verdict, note, after }) => [
      `\`${command}\`: ${CHECK_VERDICTS[verdict]}${after.exitCode ? ` (exit code ${after.exitCode})` : ''}`,
      note,
      after.output.trim() && fenced(after.output),
    ]),
  );
}

/** The files that keep a result from passing, or may. It never shows a secret. */
export function describeFileTrouble({ changes }: Evidence): string {
  return sections(
    section(
      "These files hold a secret, such as a key from the project's env files. Take it out: read it from the environment, or use a made-up value",
      bullets(changes?.secrets ?? []),
    ),
    section(
      'These files are left out of the result, since git ignores them or they lie among what setup makes. If the result needs one, move it or change .gitignore',
      bullets(changes?.leftOut ?? []),
    ),
  );
}

export function developerInstructions(order: JobOrder, cwd: string): string {
  return sections(
    '# This is a job',
    'You are implementing one spec that the owner approved. Do what it says and no more. Never weaken a test or a check to make it pass.',
    order.base &&
      `You work in a copy of the project, ${cwd}. The project's own folder is read-only, so use the copy wherever that is named. Citadel commits the files as you leave them, so do not commit or push. It checks them in a clean checkout: ignored files that the spec does not list, installed packages and edits inside a submodule do not come along.`,
    'End by calling finish_spec: "done" once every criterion is met, or "blocked" if you cannot get there. Citadel then runs the checks itself, and tells you what fails. Once it accepts the work, change nothing more unless a later message sends it back. Work that ends without finish_spec has failed.',
  );
}

const ANSWER_OBJECTIONS =
  'The reviewer read your result against the spec. Look into each objection. If it is right, mend the cause, with a test where one can show it. If it is wrong, or asks for more than the spec or the owner does, leave the code and say why in your summary, which must still cover the whole job. Changed work is checked, proven and reviewed afresh, and any objection that remains then goes to the owner.';

const ANSWER_OR_FINISH =
  'If the owner only asks a question, answer it and end your turn, with no file changed and without finish_spec: your last result then stands. Otherwise, call finish_spec when you are done.';

/** What the developer is told at the start of each round. */
export function developerPrompt(
  { order, progress, evidence }: JobSoFar,
  followUp?: string,
): string {
  const { briefing, broughtIn, objections = [] } = progress;
  const failed = evidence.checks.filter(({ blocks }) => blocks);
  const brief = sections(
    `Implement spec ${order.spec.id}.`,
    briefing === 'outdated' &&
      'It has been revised. This text replaces the one that you were given.',
    describeSpec(order.spec),
    section(
      'Checks that Citadel will run',
      bullets(allChecks(order, planOf(order, progress.inferred))),
    ),
    order.base && section('How your work will be proven', PROOF_BRIEFS[proofKindOf(order.spec)]),
    section(
      'Checks that cannot work on the base. Mend one only if the spec is meant to: the owner has been told',
      bullets(
        hindrances(planOf(order, progress.inferred), progress.before).map(
          ({ command, cause }) => `${command}: ${cause.line ?? cause.text}`,
        ),
      ),
    ),
    section(
      'Made by setup or checks, and left out of the result',
      bullets(progress.byproducts.made),
    ),
    section(
      'A note from the worker that queued this job. Where it differs, the spec holds',
      order.note,
    ),
    evidence.commit && 'Earlier work on this spec is in the folder already.',
  );
  return sections(
    briefing !== 'current' && brief,
    followUp
      ? `The owner writes:\n\n${followUp}`
      : briefing === 'current' && 'Go on with the job from where it stands.',
    briefing !== 'none' &&
      broughtIn.includes('base') &&
      'Your work now sits on the latest commit of the base branch, so files may have changed since you read them.',
    broughtIn.includes('owner-commits') &&
      "The owner has committed to this job's branch. Those changes are in your folder now: keep them.",
    section('Conflicts to resolve, keeping the intent of both sides', bullets(progress.conflicts)),
    section('What failed last time', describeChecks(failed)),
    isMendable(evidence.proof) && section('What is not proven', reportProof(evidence.proof)),
    objections.length > 0 &&
      section('What the reviewer objects to', sections(bullets(objections), ANSWER_OBJECTIONS)),
    describeFileTrouble(evidence),
    progress.lastResult ? ANSWER_OR_FINISH : 'Call finish_spec when you are done.',
  );
}
