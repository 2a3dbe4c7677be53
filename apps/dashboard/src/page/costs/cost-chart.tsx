import type { CostTotals } from '@citadel/jsonl-logger';
import { spent } from '@citadel/plain-text';
import { useState } from 'react';
import type { ProjectView } from '../../api';
import { apiUrl } from '../data/request';
import { useResource } from '../data/use-resource';
import { colourAt } from '../text/colours';
import { DAYS, lastDays, scaleFor, usedOn, type Unit } from './days';

/** A bar for each day, stacked by worker. Pointing at a day, or an arrow key, gives its figures. */
export function CostChart({ project }: { project: ProjectView }) {
  const { today, totalUsd, totalTokens } = project.cost;
  const { data } = useResource<CostTotals>(apiUrl(project.name, 'costs'), totalUsd + totalTokens);
  const [chosen, setChosen] = useState<number>();
  const [preferred, setPreferred] = useState<Unit>();
  const days = lastDays(data, today);
  const workers = [...new Set(days.flatMap(({ usd }) => [...usd.keys()]))].sort();
  const units = (['usd', 'tokens'] as const).filter((one) => usedOn(days, one, workers) > 0);
  const unit = units.find((one) => one === preferred) ?? units[0] ?? 'usd';
  const inUnit = (amount: number) => (unit === 'usd' ? spent(amount, 0) : spent(0, amount));
  const top = scaleFor(Math.max(...days.map((day) => usedOn([day], unit, workers))));
  const span = chosen === undefined ? days : days.slice(chosen, chosen + 1);
  const spentBy = (ids: string[]) => spent(usedOn(span, 'usd', ids), usedOn(span, 'tokens', ids));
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
        <span className="faint clip">{spent(totalUsd, totalTokens)} in all</span>
        {units.length > 1 && (
          <button className="more" onClick={() => setPreferred(unit === 'usd' ? 'tokens' : 'usd')}>
            Chart {unit === 'usd' ? 'tokens' : 'dollars'}
          </button>
        )}
      </header>
      {data && top === 0 && <p className="hint">Nothing was spent in the last {DAYS} days.</p>}
      {top > 0 && (
        <div className="costs">
          <div className="legend" aria-live="polite">
            <p className="faint">{chosen === undefined ? `Last ${DAYS} days` : span[0]?.name}</p>
            <p className="figure">{spentBy(workers)}</p>
            {series.map(({ id, colour, label }) => (
              <p key={id} className="entry">
                <span className={`dot ${colour}`} /> <span className="clip">{label}</span>
                <b>{spentBy([id])}</b>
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
              <span>{inUnit(top)}</span> <span>{inUnit(top / 2)}</span> <span>0</span>
            </p>
            <div className="bars">
              {days.map(({ name, [unit]: costs }, index) => (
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
