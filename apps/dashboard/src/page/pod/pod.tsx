import { spent } from '@citadel/plain-text';
import type { ProjectView, SpecView } from '../../api';
import { CostChart } from '../costs/cost-chart';
import { apiUrl } from '../data/request';
import { useResource } from '../data/use-resource';
import { useStored } from '../data/use-stored';
import { Boundary, Problems } from '../shell/problems';
import { PlanList } from '../specs/plan-list';
import { SpecPanel } from '../specs/spec-panel';
import { PodSpecs } from '../workers/job-name';
import { WorkerPanel } from '../workers/worker-panel';
import { WorkersBar } from '../workers/workers-bar';
import { Pauses } from './pauses';
import { RoleToggle } from './role-toggle';
import { Routines } from './routines';
import { Runners } from './runners';
import { Waiting } from './waiting';

const FIRST_PANELS = ['consultant', 'developer'];

/** Everything about one project. */
export function Pod({ project }: { project: ProjectView }) {
  const specs = useResource<SpecView[]>(apiUrl(project.name, 'specs'), project.specsVersion);
  const [stored, store] = useStored(`citadel-workspace-active-${project.name}`);
  const shown = Array.isArray(stored) ? stored.map(String) : FIRST_PANELS;
  const toggle = (id: string) =>
    store(shown.includes(id) ? shown.filter((other) => other !== id) : [...shown, id]);
  const workers = project.workers.filter(({ id }) => shown.includes(id));

  return (
    <article className="pod" id={`pod-${project.id}`} aria-label={project.name}>
      <header>
        <h2>{project.name}</h2>
        <RoleToggle project={project} />
        <p className="spent">
          <b>{spent(project.cost.todayUsd, project.cost.todayTokens)}</b> today (UTC)
        </p>
      </header>
      <Problems of={[...project.problems, specs.error]} />
      <Pauses pauses={project.pauses} />
      <Waiting project={project} specs={specs.data ?? []} />
      <WorkersBar project={project} shown={shown} onToggle={toggle} />
      <PodSpecs value={specs.data ?? []}>
        <div className="panels">
          {workers.map((worker) => (
            <Boundary key={`${worker.id} ${worker.log_category}`}>
              <WorkerPanel project={project} worker={worker} onClose={() => toggle(worker.id)} />
            </Boundary>
          ))}
          {workers.length === 0 && <p className="hint">Choose a worker above to watch it here.</p>}
        </div>
      </PodSpecs>
      {specs.data && <PlanList project={project.name} specs={specs.data} />}
      <SpecPanel project={project.name} specs={specs} />
      <div className="rosters">
        <Routines project={project} />
        <Runners project={project} />
      </div>
      <CostChart project={project} />
    </article>
  );
}
