import type { CheckEvidence, Finding, ProofWords, Review } from '@citadel/spec-store';
import { ChevronRight, Circle, CircleAlert, CircleCheck, CircleX } from 'lucide-react';
import type { SpecDetail } from '../../api';
import { Literal } from '../text/literal';
import { Output } from '../text/output';
import { duration } from '../text/units';

const MARKS = {
  met: <CircleCheck className="good" />,
  unmet: <CircleX className="bad" />,
  unclear: <CircleAlert className="warn" />,
  withdrawn: <Circle className="faint" />,
};
const TONES = { met: 'good', unmet: 'bad', unclear: 'warn', withdrawn: 'faint' };

/** Each criterion, with the reviewer's verdict once there is one. */
export function Criteria({ criteria, review }: { criteria: readonly string[]; review?: Review }) {
  const verdicts = review?.outcome === 'reviewed' ? review.verdicts : [];
  return (
    <>
      <ul className="boxed">
        {criteria.map((criterion, index) => {
          const { verdict, note, file, line } = verdicts[index] ?? {};
          return (
            <li key={index} className="criterion">
              {verdict ? MARKS[verdict] : <Circle className="faint" />}
              <div>
                <Literal text={criterion} />
                {verdict && (
                  <p className="faint">
                    {note} {file && <code>{line ? `${file}:${line}` : file}</code>}
                  </p>
                )}
              </div>
              {verdict && <span className={`tag ${TONES[verdict]}`}>{verdict}</span>}
            </li>
          );
        })}
      </ul>
      {review && (
        <p className="review faint verbatim">
          {review.outcome === 'reviewed'
            ? `Reviewer: ${review.summary}`
            : `Not reviewed: ${review.reason}`}
        </p>
      )}
    </>
  );
}

/** What the reviewer found beyond the criteria. */
export function Findings({ findings = [] }: { findings?: Finding[] }) {
  if (findings.length === 0) return null;
  return (
    <>
      <h3>Findings</h3>
      <ul className="boxed">
        {findings.map(({ severity, text, file, line }, index) => (
          <li key={index} className="criterion">
            {severity === 'blocker' ? MARKS.unmet : MARKS.unclear}
            <div>
              <Literal text={text} />
              {file && <code className="faint">{line ? `${file}:${line}` : file}</code>}
            </div>
            <span className={`tag ${severity === 'blocker' ? 'bad' : 'warn'}`}>{severity}</span>
          </li>
        ))}
      </ul>
    </>
  );
}

const PROOF_MARKS = { good: MARKS.met, bad: MARKS.unmet, note: <Circle className="faint" /> };

export function ProofLines({ words: { reason, lines } }: { words: ProofWords }) {
  const all = reason ? [{ tone: 'bad', text: reason } as const, ...lines] : lines;
  return (
    <>
      <h3>Proof</h3>
      <ul className="boxed">
        {all.map(({ tone, text }, index) => (
          <li key={index} className="criterion">
            {PROOF_MARKS[tone]}
            <div>
              <Literal text={text} />
            </div>
          </li>
        ))}
      </ul>
    </>
  );
}

/** Each check opens to its output. Those that stand in the way start open. */
export function Checks(props: { checks: CheckEvidence[]; names: SpecDetail['verdictNames'] }) {
  if (props.checks.length === 0) return <p className="faint">Nothing was checked.</p>;
  return (
    <div className="boxed">
      {props.checks.map(({ command, verdict, note, before, after, blocks }, index) => (
        <details key={index} open={blocks}>
          <summary>
            {
              MARKS[
                after.result === 'passed' && verdict !== 'flaky' && !after.tests?.failed
                  ? 'met'
                  : blocks
                    ? 'unmet'
                    : 'unclear'
              ]
            }
            <code>{command}</code>
            <span className="faint aside">
              {props.names[verdict]} · {duration(after.durationMs)}
            </span>
            <ChevronRight className="chevron" />
          </summary>
          <div className="console">
            {note && <p>{note}</p>}
            {verdict === 'cannot-work' && <p>{after.cause?.text}</p>}
            {before && <p className="faint">With the change: {after.result}</p>}
            <Output text={after.output || 'No output.'} shown={30} />
            {before && <p className="faint">Before it: {before.result}</p>}
            {before && <Output text={before.output || 'No output.'} shown={6} />}
          </div>
        </details>
      ))}
    </div>
  );
}
