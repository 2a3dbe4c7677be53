import { some, visible } from '@citadel/plain-text';
import { useState, type CSSProperties, type KeyboardEvent } from 'react';
import type { PlanMember } from '../../sheet-api';
import { indexAfter } from './arrow-keys';
import { inLanes, type Point } from './plan-lanes';
import { PullMark } from './pull';
import { SpecLink } from './spec-link';
import { useStandingTag } from './status';

const ROW_PX = 34;
const LANE_PX = 14;
/** More lanes than fit in this move closer together. */
const ALL_LANES_PX = 84;
const MARGIN_PX = 16;

interface Props {
  project: string;
  plan: PlanMember[];
  /** The spec whose sheet this is. */
  current?: string;
}

/** A plan's specs, each with its standing and a line from all that it builds on. One Tab stop. */
export function PlanGraph({ project, plan, current }: Props) {
  const [stopId, setStopId] = useState(current);
  const stop = Math.max(
    plan.findIndex(({ id }) => id === stopId),
    0,
  );
  const points = inLanes(plan);
  const lastLane = points.reduce((most, { lane }) => Math.max(most, lane), 0);
  const x = ({ lane }: Point) => MARGIN_PX + lane * Math.min(LANE_PX, ALL_LANES_PX / lastLane);
  const y = ({ row }: Point) => (row + 0.5) * ROW_PX;
  const width = x({ row: 0, lane: lastLane }) + MARGIN_PX;
  const line = (from: Point, to: Point) => {
    const [bend, middle] = [y(to) - ROW_PX, y(to) - ROW_PX / 2];
    return `M${x(from)} ${y(from)}V${bend}C${x(from)} ${middle} ${x(to)} ${middle} ${x(to)} ${y(to)}`;
  };

  function onKeyDown(event: KeyboardEvent) {
    const next = indexAfter(event, stop, plan.length);
    if (next === undefined) return;
    event.preventDefault();
    event.currentTarget.querySelectorAll('a')[next]?.focus();
  }

  return (
    <div
      className="plan"
      style={{ '--row': `${ROW_PX}px`, '--lanes': `${width}px` } as CSSProperties}
    >
      <svg width={width} height={plan.length * ROW_PX} aria-hidden>
        <path d={points.flatMap((to) => to.from.map((from) => line(from, to))).join('')} />
        {points.map((point) => {
          const spec = plan[point.row] as PlanMember;
          return <Dot key={spec.id} project={project} spec={spec} x={x(point)} y={y(point)} />;
        })}
      </svg>
      <ol onKeyDown={onKeyDown}>
        {plan.map((spec, row) => (
          <li key={spec.id}>
            <SpecLink
              project={project}
              id={spec.id}
              aria-current={spec.id === current && 'page'}
              aria-description={
                spec.buildsOn.length > 0 ? `After ${some(spec.buildsOn, 8)}` : undefined
              }
              title={visible(spec.title)}
              tabIndex={row === stop ? 0 : -1}
              onFocus={() => setStopId(spec.id)}
            >
              <span className="clip">{visible(spec.title)}</span>
              <MemberStanding project={project} spec={spec} />
              <PullMark spec={spec} />
            </SpecLink>
          </li>
        ))}
      </ol>
    </div>
  );
}

interface MemberProps {
  project: string;
  spec: PlanMember;
}

function Dot({ project, spec, x, y }: MemberProps & { x: number; y: number }) {
  const { tone = spec.status === 'done' ? 'good' : 'plain' } = useStandingTag(project, spec) ?? {};
  return <circle cx={x} cy={y} r={4.5} data-tone={tone} />;
}

function MemberStanding({ project, spec }: MemberProps) {
  const { tone = 'faint', text = spec.standing.title } = useStandingTag(project, spec) ?? {};
  return <span className={`tag clip ${tone}`}>{text}</span>;
}
