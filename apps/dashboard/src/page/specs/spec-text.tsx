import { visible } from '@citadel/plain-text';
import type { SpecDetail } from '../../api';
import { NextStep } from '../shell/next-step';
import { Literal } from '../text/literal';
import { Markdown } from '../text/markdown';
import { ChangedFiles } from './changed-files';
import { Checks, Criteria, Findings, ProofLines } from './proof';
import { SpecFacts } from './spec-facts';
import { nextCommands } from './standing';
import { Standing, StatusIcon, STATUSES } from './status';

/** What was asked for, and then the evidence of what was done. */
export function SpecText({ project, detail }: { project: string; detail: SpecDetail }) {
  const { spec, evidence, diff, verdictNames, gaps, proofWords } = detail;
  const outdated = evidence && evidence.revision !== spec.revision;
  const reason = spec.reason ?? evidence?.reason ?? spec.standing.reason;
  return (
    <div className="spec">
      <div className="spec-head">
        <p className="standing">
          <StatusIcon status={spec.status} /> {STATUSES[spec.status].name}{' '}
          <Standing project={project} spec={spec} />
        </p>
        <h2>{visible(spec.title)}</h2>
        {reason && <p className="reason verbatim">{reason}</p>}
        <div className="commands">
          <NextStep
            project={project}
            card={{ kind: 'spec', id: spec.id }}
            commands={nextCommands(spec)}
            primary
          />
        </div>
      </div>
      <div className="spec-main">
        <h3>Problem</h3>
        <Literal text={spec.problem} />
        <h3>Approach</h3>
        <Literal text={spec.approach} />
        <h3>Acceptance criteria</h3>
        <Criteria criteria={spec.acceptance} review={outdated ? undefined : evidence?.review} />
        {outdated && <p className="reason">The job below was for revision {evidence.revision}.</p>}
        {evidence?.review?.outcome === 'reviewed' && (
          <Findings findings={evidence.review.findings} />
        )}
        {proofWords && <ProofLines words={proofWords} />}
        {evidence?.setback && (
          <p className="reason verbatim">Sent back, with no better result: {evidence.setback}</p>
        )}
        {evidence?.summary && (
          <>
            <h3>The developer’s account</h3>
            <Markdown text={evidence.summary} />
          </>
        )}
        {evidence && evidence.outcome !== 'running' && (
          <>
            <h3>Checks</h3>
            <Checks checks={evidence.checks} names={verdictNames} />
            {gaps.map((gap) => (
              <p key={gap} className="reason">
                {visible(gap)}
              </p>
            ))}
          </>
        )}
        {evidence?.combination && (
          <>
            <h3>Checks on the base as it was at the merge</h3>
            <Checks checks={evidence.combination.checks} names={verdictNames} />
          </>
        )}
      </div>
      <SpecFacts project={project} detail={detail} />
      {diff && <ChangedFiles diff={diff} changes={evidence?.changes} />}
    </div>
  );
}
