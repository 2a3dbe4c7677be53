import { sections } from '@citadel/plain-text';
import { accountOf, type Evidence, gapsIn, passesSurely, type Spec } from '@citadel/spec-store';
import { reportProof } from './proof-prompts';
import { bullets, describeChecks, describeSpec, fenced, section } from './prompts';
import { objectionsIn, remarksIn } from './second-round';

const MAX_FILES = 300;

/** The files that a result changes, and as much of its diff as fits. */
export function describeChange({ changes }: Evidence, diff: string, longest: number): string {
  const files = changes?.files ?? [];
  const listed = files.slice(0, MAX_FILES).map(({ status, path }) => `${status} ${path}`);
  return sections(
    `# Changed files: ${files.length}`,
    fenced(listed.join('\n')),
    '# Diff',
    fenced(diff.slice(0, longest).toWellFormed()),
    diff.length > longest && 'The diff is cut here.',
  );
}

/** A spec and what its job has found, for a worker who advises the owner. */
export function reportJob(spec: Spec, evidence?: Evidence, diff = ''): string {
  if (!evidence) return sections(describeSpec(spec), 'It has had no job.');
  const { review, proof, changes, setback, reason } = evidence;
  // What a check prints is of interest only where something is wrong.
  const checks = [...evidence.checks, ...(evidence.combination?.checks ?? [])].map((check) =>
    passesSurely(check) ? { ...check, after: { ...check.after, output: '' } } : check,
  );
  const verdicts = review?.outcome === 'reviewed' ? review.verdicts : [];
  const met = verdicts.flatMap(({ verdict }, at) => (verdict === 'met' ? at + 1 : []));
  return sections(
    describeSpec(spec, evidence.amendments),
    `# Its job: ${evidence.outcome}`,
    evidence.revision !== spec.revision && 'The job worked on an earlier text of this spec.',
    reason,
    setback && `It was sent back, with no better result: ${setback}`,
    section("The developer's account, which nothing has checked", accountOf(evidence)),
    section('Checks that Citadel ran', sections(describeChecks(checks), ...gapsIn(evidence.plan))),
    section('How well the tests catch faults', proof && reportProof(proof)),
    section(
      'The review',
      review?.outcome === 'reviewed'
        ? bullets([
            `Criteria met, as the reviewer reads the code: ${met.join(', ') || 'none'}`,
            ...objectionsIn(review),
            ...remarksIn(review),
          ])
        : review?.reason,
    ),
    section("Changed, though not in the spec's list", bullets(changes?.outsideSpec ?? [])),
    diff && describeChange(evidence, diff, 50_000),
  );
}
