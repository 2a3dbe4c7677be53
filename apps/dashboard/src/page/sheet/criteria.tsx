import { readable } from '@citadel/plain-text';
import type { Review } from '@citadel/spec-store';
import { Circle } from 'lucide-react';
import { Literal, WithCode } from '../text/literal';
import { Mark } from '../text/mark';
import { Place } from './remark';

const TONES = { met: 'good', unmet: 'bad', unclear: 'warn', withdrawn: 'note' } as const;

/** Each criterion, with the reviewer's verdict once there is one. */
export function Criteria({ criteria, review }: { criteria: readonly string[]; review?: Review }) {
  const { verdicts = [], summary = '' } = review?.outcome === 'reviewed' ? review : {};
  return (
    <>
      <ol className="boxed">
        {criteria.map((criterion, index) => {
          const given = verdicts[index];
          return (
            <li key={index} className="criterion">
              {given ? <Mark tone={TONES[given.verdict]} /> : <Circle className="mark faint" />}
              <div>
                <Literal text={criterion} />
                {given && (
                  <p className="markdown faint">
                    <WithCode text={readable(given.note)} /> {given.file && <Place of={given} />}
                  </p>
                )}
              </div>
              {given && <span className={`tag ${TONES[given.verdict]}`}>{given.verdict}</span>}
            </li>
          );
        })}
      </ol>
      {summary && <p className="review faint verbatim">Reviewer: {readable(summary)}</p>}
    </>
  );
}
