import { ChevronRight } from 'lucide-react';
import { useState, type ReactNode } from 'react';
import type { SpecDetail } from '../../api';
import { PlanGraph } from '../specs/plan-graph';
import { Literal } from '../text/literal';
import { Markdown } from '../text/markdown';
import { ChangedFiles } from './changed-files';
import { Checks } from './checks';
import { Criteria } from './criteria';
import { Pictures } from './pictures';
import { SpecFacts } from './spec-facts';
import { ReasonList, Verdict } from './verdict';

interface Props {
  project: string;
  detail: SpecDetail;
}

/** The verdict and its reasons, then what was asked for, and then what was done. */
export function SpecText(props: Props) {
  const { project, detail } = props;
  const { spec, plan, evidence, work } = detail;
  const isCurrent = !!work && !work.past;
  const review = isCurrent && evidence?.outcome === 'passed' ? evidence.review : undefined;
  return (
    <div className="spec">
      <Verdict {...props} />
      {isCurrent && <Pictures {...props} />}
      <div className="spec-columns">
        <div className="spec-main" data-part="Spec" tabIndex={-1}>
          <h3>Problem</h3>
          <Literal text={spec.problem} />
          <h3>Approach</h3>
          <Literal text={spec.approach} />
          <h3>Acceptance criteria</h3>
          <Criteria criteria={spec.acceptance} review={review} />
          {isCurrent && <AccountAndChecks {...props} />}
          {plan && (
            <>
              <h3>Plan</h3>
              <PlanGraph project={project} plan={plan} current={spec.id} />
            </>
          )}
        </div>
        <SpecFacts {...props} />
      </div>
      {isCurrent && <ChangedFiles {...props} />}
      {work?.past && (work.reasons.length > 0 || work.account) && (
        <PastWork why={work.past}>
          <ReasonList detail={detail} />
          <Pictures {...props} />
          <AccountAndChecks {...props} />
          <ChangedFiles {...props} />
        </PastWork>
      )}
    </div>
  );
}

function AccountAndChecks({ detail: { evidence, work, verdictNames } }: Props) {
  return (
    <>
      {work?.account && (
        <>
          <h3>The developer’s account</h3>
          <Markdown text={work.account} />
        </>
      )}
      <Checks title="Checks" checks={evidence?.checks} names={verdictNames} />
      <Checks
        title="Checks with the branch as it had moved"
        checks={evidence?.combination?.checks}
        names={verdictNames}
      />
    </>
  );
}

/** Folded, so that it cannot be taken for the result. */
function PastWork({ why, children }: { why: string; children: ReactNode }) {
  const [open, setOpen] = useState(false);
  return (
    <details className="past" onToggle={(event) => setOpen(event.currentTarget.open)}>
      <summary>
        <ChevronRight className="chevron" /> <b>Earlier work</b>{' '}
        <span className="faint">{why}</span>
      </summary>
      {open && children}
    </details>
  );
}
