import { excerpt } from '@citadel/job';
import { oneLine, readable, visible } from '@citadel/plain-text';
import {
  causeOf,
  CHECK_VERDICTS,
  type CheckCause,
  type CheckEvidence,
  passesSurely,
} from '@citadel/spec-store';
import { code, lines, pre, rich, type Rich } from '../text/rich';

const OUTPUT_SHOWN = 600;
/** Enough to see that an old failure is only the copy's, such as for want of `.env`. */
const OLD_OUTPUT_SHOWN = 200;

const WAY_OUT =
  'It blocks every job until it is mended, or left out of "checks" in the project\'s settings.';

const commandName = (command: string) => code(oneLine(visible(command), 120));

/** One line for each check, and what tells most of those that did not pass. */
export function checkLines(checks: CheckEvidence[]): Rich {
  return lines(
    ...checks.flatMap((check) => {
      const { command, source, verdict, note, blocks } = check;
      const icon = passesSurely(check) ? '✅' : blocks ? '❌' : '⚠️';
      const cause = causeOf(check);
      const shown = cause?.line ?? outputOf(check);
      return [
        rich`${icon} ${commandName(command)}: ${CHECK_VERDICTS[verdict]}`,
        note && readable(note),
        cause && readable(cause.text),
        shown && pre(readable(shown)),
        verdict === 'inconclusive' && source === 'project' && !cause && WAY_OUT,
      ];
    }),
  );
}

function outputOf({ after, blocks, culprit }: CheckEvidence): string | undefined {
  if (after.result === 'passed') return undefined;
  return excerpt(after.output, blocks ? OUTPUT_SHOWN : OLD_OUTPUT_SHOWN, culprit);
}

/** Said as soon as the base is checked, so that the owner can mend it while the developer works. */
export function hindranceText(specId: string, command: string, cause: CheckCause): Rich {
  return lines(
    rich`⚠️ ${commandName(command)} cannot work here, even before ${code(specId)} has changed anything.`,
    readable(cause.text),
    cause.line && pre(readable(cause.line)),
    'The job goes on. While this check fails, its result cannot be Ready.',
  );
}
