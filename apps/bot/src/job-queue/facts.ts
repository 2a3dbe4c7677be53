import { readEvidenceBeneath, type Spec, type SpecFacts } from '@citadel/spec-store';
import type { Project } from '../projects/project';
import { recordOf, type JobStore, type QueuedJob } from './store';

/**
 * Gives `use` all that is stored about the specs that `choose` picks, and about those beneath them.
 * No job has moved between that reading and the call, so `use` can act on the facts at once.
 */
export async function withFacts<T>(
  store: JobStore,
  project: Project,
  choose: (specs: readonly Spec[], jobs: readonly QueuedJob[]) => readonly Spec[],
  use: (facts: SpecFacts[], specs: readonly Spec[], jobs: readonly QueuedJob[]) => T,
): Promise<T> {
  for (let rows = store.list(project.dir); ;) {
    const jobs = rows.map(recordOf);
    const specs = await project.specs.list();
    const chosen = choose(specs, rows);
    const ids = chosen.map(({ id }) => id);
    const others = await readEvidenceBeneath(project.stateDir, ids, { specs, jobs });
    rows = store.list(project.dir);
    if (JSON.stringify(rows.map(recordOf)) !== JSON.stringify(jobs)) continue;
    const facts = chosen.map((spec) => ({ ...others.get(spec.id), spec, specs, others }));
    return use(facts, specs, rows);
  }
}

/** The facts of one spec. Evidence that is damaged counts as none. */
export const factsOf = (store: JobStore, project: Project, spec: Spec): Promise<SpecFacts> =>
  withFacts(
    store,
    project,
    () => [spec],
    ([facts]) => facts as SpecFacts,
  );
