import { useMemo, useState } from 'react';
import type { SpecView } from '../../api';
import { plansIn } from '../../plans';
import type { PlanMember } from '../../sheet-api';
import { count } from '../text/units';
import { PlanGraph } from './plan-graph';

const FIRST_SHOWN = 2;
const MORE_A_CLICK = 10;

const lastChange = (plan: PlanMember[], times: Map<string, number>) =>
  plan.reduce((latest, { id }) => Math.max(latest, times.get(id) ?? 0), 0);

/** The plans that are not over, with the latest change first. */
export function PlanList({ project, specs }: { project: string; specs: SpecView[] }) {
  const [shown, setShown] = useState(FIRST_SHOWN);
  const plans = useMemo(() => {
    const times = new Map(specs.map(({ id, updatedAt }) => [id, Date.parse(updatedAt) || 0]));
    return plansIn(specs).sort((a, b) => lastChange(b, times) - lastChange(a, times));
  }, [specs]);
  if (plans.length === 0) return null;
  return (
    <section aria-label={`Plans of ${project}`}>
      <header className="section-head">
        <h3>Plans</h3>
        <span className="faint">{plans.length}</span>
        {plans.length > shown && (
          <button className="more" onClick={() => setShown(shown + MORE_A_CLICK)}>
            Show {count(Math.min(plans.length - shown, MORE_A_CLICK), 'more plan')}
          </button>
        )}
      </header>
      <div className="plans">
        {plans.slice(0, shown).map((plan) => (
          <PlanGraph key={plan[0]?.id} project={project} plan={plan} />
        ))}
      </div>
    </section>
  );
}
