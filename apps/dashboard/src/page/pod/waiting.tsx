import type { WaitingCard } from '@citadel/bot-status';
import { oneLine, visible } from '@citadel/plain-text';
import { CircleAlert, Hand, Shield } from 'lucide-react';
import { useState } from 'react';
import type { ProjectView, SpecView } from '../../api';
import { NextStep } from '../shell/next-step';
import { SpecLink } from '../specs/spec-link';
import { nextCommands, tagOf } from '../specs/standing';
import { StandingIcon } from '../specs/status';
import { WithCode } from '../text/literal';

const FIRST_SHOWN = 4;
const MORE_A_CLICK = 20;
const GIST_LENGTH = 200;
/** Finished work comes before ideas, and those before what only has to be started. */
const URGENCY = ['answer', 'merge', 'resume', 'approve', undefined] as const;
const ICONS = { ask: Hand, run: CircleAlert, config: Shield };

export const waitingIn = (project: ProjectView): number =>
  project.waiting.length + project.specsWaiting;

/** What `/status` lists under the same heading. Runs that were set aside come last, as there. */
export function Waiting({ project, specs }: { project: ProjectView; specs: SpecView[] }) {
  const [shown, setShown] = useState(FIRST_SHOWN);
  const total = waitingIn(project);
  if (total === 0) return null;
  const cardRows = (isRun: boolean) =>
    project.waiting
      .filter(({ kind }) => (kind === 'run') === isRun)
      .map((card) => <CardRow key={card.id} project={project.name} card={card} specs={specs} />);
  const specRows = URGENCY.flatMap((need) =>
    specs.filter(({ isWaiting, standing }) => isWaiting && standing.needs === need),
  ).map((spec) => <SpecRow key={`spec ${spec.id}`} project={project.name} spec={spec} />);
  const rows = [...cardRows(false), ...specRows, ...cardRows(true)];
  const hidden = rows.length - shown;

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
      <ul>{rows.slice(0, shown)}</ul>
    </section>
  );
}

function CardRow(props: { project: string; card: WaitingCard; specs: SpecView[] }) {
  const { project, card, specs } = props;
  const { kind, title, specId } = card;
  const [whole, setWhole] = useState(false);
  const Icon = ICONS[kind];
  const text = visible(card.text);
  const isCut = !whole && text.length > GIST_LENGTH;
  return (
    <li>
      <Icon className="warn" />
      <span className="what">{title}</span>
      <span className="subject">
        {specId && (
          <SpecLink project={project} id={specId}>
            {visible(specs.find(({ id }) => id === specId)?.title ?? specId)}
          </SpecLink>
        )}
        <span className="gist verbatim">
          {isCut ? oneLine(text, GIST_LENGTH) : text.replaceAll(/\n+/g, '\n')}{' '}
          {isCut && (
            <button className="more" onClick={() => setWhole(true)}>
              Show all
            </button>
          )}
        </span>
      </span>
      <span className="how">
        <NextStep project={project} card={card} commands={['/status']} />
      </span>
    </li>
  );
}

function SpecRow({ project, spec }: { project: string; spec: SpecView }) {
  const { id, standing } = spec;
  const [command] = nextCommands(spec);
  const wasTakenBack = standing.stage === 'discarded' || standing.stage === 'undone';
  const why = wasTakenBack ? 'It is still approved, and can be run again.' : standing.reason;
  return (
    <li>
      <StandingIcon status={spec.status} tone={standing.needs && tagOf(spec)?.tone} />
      <span className="what">{standing.title}</span>
      <span className="subject">
        <SpecLink project={project} id={id}>
          {visible(spec.title)}
        </SpecLink>
        {why && (
          <span className="gist markdown">
            <WithCode text={oneLine(why, GIST_LENGTH)} />
          </span>
        )}
      </span>
      <span className="how">
        <NextStep project={project} card={{ kind: 'spec', id }} commands={[command]} />
      </span>
    </li>
  );
}
