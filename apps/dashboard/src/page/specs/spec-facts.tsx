import type { SpecEntry } from '@citadel/jsonl-logger';
import { visible } from '@citadel/plain-text';
import { Fragment, type ReactNode } from 'react';
import type { SpecDetail } from '../../api';
import { Clock } from '../text/time';
import { duration, usd } from '../text/units';
import { SpecLink } from './spec-link';

const ACTORS = new Map([
  ['ceo', 'you'],
  ['citadel', 'Citadel'],
]);

const codes = (texts: readonly string[] = []) =>
  texts.length > 0 && texts.map((text, index) => <code key={index}>{visible(text)}</code>);

/** A spec's figures and its timeline. */
export function SpecFacts({ project, detail }: { project: string; detail: SpecDetail }) {
  const { spec, evidence, costUsd, timeline } = detail;
  const facts: Record<string, ReactNode> = {
    Cost: usd(costUsd),
    Time: evidence && evidence.durationMs > 0 && duration(evidence.durationMs),
    Job: detail.jobTitle,
    Complexity: spec.complexity,
    Proof: spec.proof ?? 'new-tests',
    Revision: spec.revision,
    Base: evidence?.base && codes([evidence.base.branch]),
    After:
      !!spec.after?.length &&
      spec.after.map((id) => (
        <SpecLink key={id} project={project} id={id}>
          <code>{id}</code>
        </SpecLink>
      )),
    Files: codes(spec.files),
    Checks: codes(spec.checks),
  };
  // Old logs are pruned, and another program may have made the spec while the bot was down.
  const created: SpecEntry = { event: 'created', specId: spec.id, ts: spec.createdAt };
  const entries = timeline[0]?.event === 'created' ? timeline : [created, ...timeline];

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
        {entries.map(({ event, by, ts, reason }, index) => (
          <li key={index}>
            <p>
              <b>{event}</b> {by && `by ${ACTORS.get(by) ?? by}`}
            </p>
            <Clock at={ts} />
            {reason && <p className="faint">{reason}</p>}
          </li>
        ))}
      </ol>
    </div>
  );
}
