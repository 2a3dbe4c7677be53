import { visible } from '@citadel/plain-text';
import type { CheckEvidence } from '@citadel/spec-store';
import { ChevronRight } from 'lucide-react';
import type { SpecDetail } from '../../api';
import { Output } from '../text/output';
import { duration } from '../text/units';

interface Props {
  title: string;
  checks?: CheckEvidence[];
  names: SpecDetail['verdictNames'];
}

/** Each check opens to its output. Those that stand in the way start open. */
export function Checks({ title, checks = [], names }: Props) {
  if (checks.length === 0) return null;
  return (
    <>
      <h3>{title}</h3>
      <div className="boxed">
        {checks.map(({ command, verdict, before, after, blocks }, index) => (
          <details key={index} open={blocks}>
            <summary>
              <ChevronRight className="chevron" />
              <code className="name">{visible(command)}</code>
              <span className={blocks ? 'bad aside' : 'faint aside'}>
                {names[verdict]} · {duration(after.durationMs)}
              </span>
            </summary>
            <div className="console">
              {before && <p className="faint">With the change: {after.result}</p>}
              <Output text={after.output || 'No output.'} shown={30} />
              {before && <p className="faint">Before it: {before.result}</p>}
              {before && <Output text={before.output || 'No output.'} shown={6} />}
            </div>
          </details>
        ))}
      </div>
    </>
  );
}
