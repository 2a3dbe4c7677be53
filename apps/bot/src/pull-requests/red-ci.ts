import type { Check, Forge, OtherRemote } from '@citadel/forge';
import { messageOf, oneLine, readable, sections, some, visible } from '@citadel/plain-text';
import { requeued } from '../job-queue/store';
import { LIMITS } from '../limits';
import { lines } from '../text/rich';
import type { Next } from './decide';
import type { Visit } from './visit';

const MOST_LOGS = 3;
/** Of all logs together. The cause is mostly at a log's end. */
const LOG_CHARACTERS = 24_000;

const WHY: Record<(Next & { does: 'report-ci' })['why'], string | undefined> = {
  'fails-on-base': 'That fails on the base too, so it is not chased.',
  'mends-used': `${LIMITS.ciMends} mends have not helped, so it is yours now.`,
  'not-mendable': undefined,
};

const nameOf = ({ name }: Check) => oneLine(visible(name), 80);
const checkRows = (checks: Check[]) =>
  lines(
    ...checks
      .slice(0, 5)
      .map((check) => `❌ ${nameOf(check)} ${oneLine(visible(check.url ?? ''), 300)}`.trim()),
  );

/** Sends the failing steps' logs to the job's own thread. */
export async function mend(
  visit: Visit,
  forge: Forge | OtherRemote,
  checks: Check[],
): Promise<void> {
  if (forge.kind === 'other') return;
  const { parts, project, job } = visit;
  const { head, mends } = visit.pull;
  const read = checks.slice(0, MOST_LOGS);
  const logs = await Promise.all(
    read.map(async (check) => {
      const { step, text } = await forge.failureLog(head, check).catch((error: unknown) => ({
        step: undefined,
        text: `Its log cannot be read: ${messageOf(error)}`,
      }));
      const end = parts.secrets
        .redact(text)
        .slice(-LOG_CHARACTERS / read.length)
        .toWellFormed();
      const where = step ? `, in the step "${oneLine(step, 80)}"` : '';
      return `The check "${nameOf(check)}" failed${where}:\n${readable(end) || 'It has no log.'}`;
    }),
  );
  const more = checks.slice(MOST_LOGS).map(nameOf);
  const ciFailure = parts.secrets.redact(
    sections(...logs, more.length > 0 && `Also failed: ${some(more, 10)}`),
  );
  // The owner may have been faster.
  if (visit.job.state !== job.state) return;
  await visit.commit({ pull: { ...visit.pull, judged: head, mends: mends + 1 } }, () => {
    parts.jobs.store.move({ ...requeued(visit.job), ciFailure, stronger: undefined });
    const title = `🔧 Mending CI (${mends + 1} of ${LIMITS.ciMends})`;
    visit.post({ ...visit.card(title, checkRows(checks)), silent: true });
  });
  parts.jobs.wake(project);
}

export function reportCi(
  visit: Visit,
  { checks, why }: Next & { does: 'report-ci' },
): Promise<void> {
  const { pull } = visit;
  return visit.commit({ pull: { ...pull, judged: pull.head } }, () =>
    visit.post(visit.card('🔴 CI failed', checkRows(checks), WHY[why])),
  );
}
