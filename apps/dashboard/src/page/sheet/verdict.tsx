import { visible } from '@citadel/plain-text';
import type { SpecDetail } from '../../api';
import { NextStep } from '../shell/next-step';
import { PullLink } from '../specs/pull';
import { nextCommands } from '../specs/standing';
import { StatusIcon, useStandingTag } from '../specs/status';
import { Literal } from '../text/literal';
import { Mark, RemarkRow } from './remark';

/** Where the spec stands, why, and what to do next. */
export function Verdict({ project, detail }: { project: string; detail: SpecDetail }) {
  const { spec, reason, work, evidence } = detail;
  const { tone = 'plain', text = spec.standing.title } = useStandingTag(project, spec) ?? {};
  const isJudged = tone === 'good' || tone === 'warn' || tone === 'bad';
  const isCurrent = work && !work.past;
  const { ending } = evidence ?? {};
  const upstream = isCurrent && ending && 'upstream' in ending ? ending.upstream : undefined;
  return (
    <div className="spec-head" data-part="Verdict" tabIndex={-1}>
      <h2>{visible(spec.title)}</h2>
      <section className="verdict" aria-label="Verdict" data-tone={tone}>
        <div className="ruling">
          <div>
            <p className="standing">
              {isJudged ? <Mark tone={tone} /> : <StatusIcon status={spec.status} />} {text}
            </p>
            {reason && <Literal text={reason} />}
            <PullLink spec={spec} merged={upstream?.url} />
          </div>
          <NextStep
            project={project}
            card={{ kind: 'spec', id: spec.id }}
            commands={nextCommands(spec)}
            primary
          />
        </div>
        {isCurrent && <ReasonList detail={detail} />}
      </section>
    </div>
  );
}

export function ReasonList({ detail: { work, evidence } }: { detail: SpecDetail }) {
  if (!work?.reasons.length) return null;
  const changed = new Set(evidence?.changes?.files.map(({ path }) => path));
  return (
    <dl className="reasons">
      {work.reasons.map(({ subject, remarks }) => (
        <div key={subject}>
          <dt>{subject}</dt>
          <dd>
            {remarks.map((remark, index) => (
              <RemarkRow key={index} remark={remark} isInDiff={changed.has(remark.file ?? '')} />
            ))}
          </dd>
        </div>
      ))}
    </dl>
  );
}
