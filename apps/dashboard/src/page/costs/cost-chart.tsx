import type { CostTotals } from '@citadel/jsonl-logger';
import { useState } from 'react';
import type { ProjectView } from '../../api';
import { apiUrl } from '../data/request';
import { useResource } from '../data/use-resource';
import { colourAt } from '../text/colours';
import { usd } from '../text/units';
import { DAYS, lastDays, scaleFor, sum } from './days';

/** A bar for each day, stacked by worker. Pointing at a day, or an arrow key, gives its figures. */
export function CostChart({ project }: { project: ProjectView }) {
  const { data } = useResource<CostTotals>(apiUrl(project.name, 'costs'), project.cost.totalUsd);
  const [chosen, setChosen] = useState<number>();
  const days = lastDays(data?.byDay ?? {}, project.cost.today);
  const top = scaleFor(Math.max(...days.map(({ total }) => total)));
  const span = chosen === undefined ? days : days.slice(chosen, chosen + 1);
  const workers = [...new Set(days.flatMap(({ costs }) => [...costs.keys()]))].sort();
  const series = workers.map((id, index) => ({
    id,
    colour: colourAt(index),
    label: project.workers.find((worker) => worker.id === id)?.label ?? id,
  }));
  const step = (by = 0) => by && setChosen(((chosen ?? DAYS) + by + DAYS) % DAYS);

  return (
    <section aria-label={`Cost of ${project.name}`}>
      <header className="section-head">
        <h3>Cost</h3>
        <span className="faint">{usd(project.cost.totalUsd)} in all</span>
      </header>
      {data && top === 0 && <p className="hint">Nothing was spent in the last {DAYS} days.</p>}
      {top > 0 && (
        <div className="costs">
          <div className="legend" aria-live="polite">
            <p className="faint">{chosen === undefined ? `Last ${DAYS} days` : span[0]?.name}</p>
            <p className="figure">{usd(sum(span.map(({ total }) => total)))}</p>
            {series.map(({ id, colour, label }) => (
              <p key={id} className="entry">
                <span className={`dot ${colour}`} /> <span className="clip">{label}</span>
                <b>{usd(sum(span.map(({ costs }) => costs.get(id) ?? 0)))}</b>
              </p>
            ))}
          </div>
          <div
            className="chart"
            role="group"
            aria-label="Cost by day and worker. The left and right arrow keys choose a day."
            tabIndex={0}
            onKeyDown={({ key }) => step({ ArrowLeft: -1, ArrowRight: 1 }[key])}
            onPointerLeave={({ pointerType }) => pointerType === 'mouse' && setChosen(undefined)}
            onBlur={() => setChosen(undefined)}
          >
            <p className="scale">
              <span>{usd(top)}</span> <span>{usd(top / 2)}</span> <span>$0</span>
            </p>
            <div className="bars">
              {days.map(({ name, costs }, index) => (
                <div
                  key={name}
                  className={index === chosen ? 'day chosen' : 'day'}
                  onPointerEnter={() => setChosen(index)}
                >
                  {series.map(({ id, colour }) => (
                    <span
                      key={id}
                      className={colour}
                      style={{ height: `${((costs.get(id) ?? 0) / top) * 100}%` }}
                    />
                  ))}
                </div>
              ))}
            </div>
            <p className="axis">
              <span>{days[0]?.name}</span> <span>{days[DAYS / 2]?.name}</span>{' '}
              <span>Today (UTC)</span>
            </p>
          </div>
        </div>
      )}
    </section>
  );
}
