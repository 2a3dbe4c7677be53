import { visible } from '@citadel/plain-text';
import { Hand } from 'lucide-react';
import { useState } from 'react';
import type { ProjectView, SpecView } from '../../api';
import { NextStep } from '../shell/next-step';
import { nextCommands } from '../specs/standing';
import { SpecLink } from '../specs/spec-link';
import { StatusIcon } from '../specs/status';

const FIRST_SHOWN = 3;
const MORE_A_CLICK = 20;
/** Finished work comes before ideas. */
const URGENCY = ['answer', 'merge', 'resume', 'approve'] as const;

export const waitingIn = (project: ProjectView): number =>
  project.waits.length + project.specsWaiting;

/** A question without its options, or a request with its command, on one line. */
const gist = (text: string) => visible(text.replace(/\n\n• .*/s, '')).replaceAll(/\n+/g, ' · ');

/** What cannot go on without the owner: open questions first, then specs. */
export function Waiting({ project, specs }: { project: ProjectView; specs: SpecView[] }) {
  const [shown, setShown] = useState(FIRST_SHOWN);
  const total = waitingIn(project);
  if (total === 0) return null;
  const waiting = URGENCY.flatMap((what) => specs.filter(({ waitsFor }) => waitsFor === what));
  const room = Math.max(shown - project.waits.length, 0);
  const hidden = waiting.length - room;

  return (
    <section className="waiting-list" aria-label={`Waiting for you in ${project.name}`}>
      <header>
        <h3>Waiting for you</h3>
        <span className="badge">{total}</span>
        {hidden > 0 && (
          <button className="more" onClick={() => setShown(shown + MORE_A_CLICK)}>
            Show {Math.min(hidden, MORE_A_CLICK)} more
          </button>
        )}
        {hidden <= 0 && shown > FIRST_SHOWN && (
          <button className="more" onClick={() => setShown(FIRST_SHOWN)}>
            Show fewer
          </button>
        )}
      </header>
      <ul>
        {project.waits.map(({ waitId, worker, specId, text }) => (
          <li key={waitId}>
            <Hand />
            <span className="what">
              {project.workers.find(({ id }) => id === worker)?.label ?? worker} asks
            </span>
            <span className="subject clip" title={text}>
              {specId && (
                <SpecLink project={project.name} id={specId}>
                  {visible(specs.find(({ id }) => id === specId)?.title ?? specId)}{' '}
                </SpecLink>
              )}
              <span className={specId && 'faint'}>{gist(text)}</span>
            </span>
            <span className="how faint">Answer in your chat</span>
          </li>
        ))}
        {waiting.slice(0, room).map((spec) => (
          <li key={spec.id}>
            <StatusIcon status={spec.status} />
            <span className="what">{spec.standing.title}</span>
            <SpecLink className="subject clip" project={project.name} id={spec.id}>
              {visible(spec.title)}
            </SpecLink>
            <span className="how">
              <NextStep
                project={project.name}
                card={{ kind: 'spec', id: spec.id }}
                commands={nextCommands(spec).slice(0, 1)}
              />
            </span>
          </li>
        ))}
      </ul>
    </section>
  );
}
