import { visible } from '@citadel/plain-text';
import type { SpecDetail } from '../../api';
import { useQuestion } from '../data/stream';
import { NextStep } from '../shell/next-step';
import { PullLink } from '../specs/pull';
import { nextCommands } from '../specs/standing';
import { StandingIcon, useStandingTag } from '../specs/status';
import { Literal } from '../text/literal';
import { RemarkRow } from './remark';

/** Where the spec stands, why, and what to do next. */
export function Verdict({ project, detail }: { project: string; detail: SpecDetail }) {
  const { spec, reason, work, evidence } = detail;
  const question = useQuestion(project, spec.id);
  const { tone = 'plain', text = spec.standing.title } = useStandingTag(project, spec) ?? {};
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
              <StandingIcon status={spec.status} tone={tone} /> {text}
            </p>
            {question && <p className="verbatim">{visible(question.text)}</p>}
            {!question && reason && <Literal text={reason} />}
            <PullLink spec={spec} merged={upstream?.url} />
          </div>
          <NextStep
            project={project}
            card={question ? { kind: 'ask', id: question.waitId } : { kind: 'spec', id: spec.id }}
            commands={question ? ['/status'] : nextCommands(spec)}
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
