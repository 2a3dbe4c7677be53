import { excerpt } from '@citadel/job';
import { oneLine, visible } from '@citadel/plain-text';
import { CHECK_VERDICTS, type CheckEvidence } from '@citadel/spec-store';
import { code, lines, pre, rich, type Rich } from '../text/rich';

const OUTPUT_SHOWN = 600;
/** Enough to see that an old failure is only the copy's, such as for want of `.env`. */
const OLD_OUTPUT_SHOWN = 200;

/** One line for each check, and the telling output of those that did not pass. */
export function checkLines(checks: CheckEvidence[]): Rich {
  return lines(
    ...checks.flatMap(({ command, verdict, after, blocks }) => {
      const passed = after.result === 'passed';
      const icon = passed ? '✅' : blocks ? '❌' : '⚠️';
      const shown = !passed && excerpt(after.output, blocks ? OUTPUT_SHOWN : OLD_OUTPUT_SHOWN);
      return [
        rich`${icon} ${code(oneLine(visible(command), 120))}: ${CHECK_VERDICTS[verdict]}`,
        shown && pre(visible(shown)),
      ];
    }),
  );
}
