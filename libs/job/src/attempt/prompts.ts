import { sections } from '@citadel/plain-text';
import { CHECK_VERDICTS, type CheckEvidence, type Spec } from '@citadel/spec-store';
import { checksOf } from './commands';
import type { Job } from './job';

const section = (title: string, body: string | undefined) => (body ? `## ${title}\n\n${body}` : '');
const bullets = (items: readonly string[]) => items.map((item) => `- ${item}`).join('\n');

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
    ...checks.flatMap(({ command, verdict, after }) => [
      `\`${command}\`: ${CHECK_VERDICTS[verdict]}${after.exitCode ? ` (exit code ${after.exitCode})` : ''}`,
      after.output.trim() && fenced(after.output),
    ]),
  );
}

export function developerInstructions({ order }: Job, cwd: string): string {
  return sections(
    '# This is a job',
    'You are implementing one spec that the owner approved. Do what it says and no more. Never weaken a test or a check to make it pass.',
    order.base &&
      `You work in a copy of the project, ${cwd}. Use it wherever the project's own folder is named, which you cannot write. Citadel commits the files as you leave them, so do not commit or push. It checks them in a clean checkout: ignored files, installed packages and edits inside a submodule do not come along.`,
    'End by calling finish_spec: "done" once every criterion is met, or "blocked" if you cannot get there. Citadel then runs the checks itself, and tells you what fails. Once it accepts the work, change nothing more. A job that ends without finish_spec has failed.',
  );
}

/** What the developer is told at the start of each attempt. */
export function developerPrompt(job: Job): string {
  const { order, progress, evidence } = job;
  const failed = evidence.checks.filter(({ blocks }) => blocks);
  const brief = sections(
    `Implement spec ${order.spec.id}.`,
    describeSpec(order.spec),
    section('Checks that Citadel will run', bullets(checksOf(job))),
    section('Made by setup or checks, and left out of the result', bullets(progress.litter.made)),
    section(
      'A note from the worker that queued this job. Where it differs, the spec holds',
      order.note,
    ),
    evidence.commit && 'Earlier work on this spec is in the folder already.',
  );
  return sections(
    !progress.briefed && brief,
    order.followUp
      ? `The owner writes:\n\n${order.followUp}`
      : progress.briefed && 'Go on with the job from where it stands.',
    order.catchUp && 'Your work now sits on the latest commit of the base branch.',
    section('Conflicts to resolve, keeping the intent of both sides', bullets(progress.conflicts)),
    section('What failed last time', describeChecks(failed)),
    'Call finish_spec when you are done.',
  );
}
