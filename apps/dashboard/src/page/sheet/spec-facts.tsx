import { readable, spent, visible } from '@citadel/plain-text';
import { Fragment, type ReactNode } from 'react';
import type { SpecDetail } from '../../api';
import { WebLink } from '../specs/pull';
import { SpecLink } from '../specs/spec-link';
import { Clock } from '../text/time';
import { duration } from '../text/units';

const codes = (texts: readonly string[] = []) =>
  texts.length > 0 && texts.map((text, index) => <code key={index}>{visible(text)}</code>);

const names = (texts: readonly string[] = []) =>
  texts.length > 0 && texts.map((text) => <p key={text}>{visible(text)}</p>);

/** A spec's figures and its timeline. */
export function SpecFacts({ project, detail }: { project: string; detail: SpecDetail }) {
  const { spec, costUsd, tokens, history, work } = detail;
  // A job's time, base and agents hold while it runs, and not once its work is past.
  const evidence = work?.past && spec.standing.stage !== 'running' ? undefined : detail.evidence;
  const { base, ending, durationMs = 0 } = evidence ?? {};
  const links = (ids: readonly string[] = []) =>
    ids.length > 0 &&
    ids.map((id) => (
      <SpecLink key={id} project={project} id={id}>
        <code>{visible(id)}</code>
      </SpecLink>
    ));
  const facts: Record<string, ReactNode> = {
    Cost: spent(costUsd, tokens),
    Time: durationMs > 0 && duration(durationMs),
    Developer: evidence && names(work?.builtBy),
    Reviewer: evidence && names(work?.reviewedBy),
    Base: base && codes([base.remote ? `${base.remote}/${base.branch}` : base.branch]),
    'Built on': links(base?.stack?.results.map(({ specId }) => specId)),
    Commit: ending && 'commit' in ending && ending.commit && codes([ending.commit.slice(0, 7)]),
    After: links(spec.after),
    Issue: spec.issue && <WebLink url={spec.issue}>{visible(spec.issue)}</WebLink>,
    Complexity: spec.complexity,
    Revision: spec.revision,
    Proof: detail.proofDemand,
    Files: codes(spec.files),
    Checks: codes(spec.checks),
  };

  return (
    <div className="spec-facts">
      <h3>Details</h3>
      <dl className="facts">
        {Object.entries(facts)
          .filter(([, value]) => Boolean(value))
          .map(([name, value]) => (
            <Fragment key={name}>
              <dt>{name}</dt>
              <dd>{value}</dd>
            </Fragment>
          ))}
      </dl>
      <h3>Timeline</h3>
      <ol className="timeline">
        {history.map(({ at, what, who, why }, index) => (
          <li key={index}>
            <p>
              <b>{what}</b> {who && visible(who)}
            </p>
            <Clock at={at} />
            {why && <p className="why">{readable(why)}</p>}
          </li>
        ))}
      </ol>
    </div>
  );
}
