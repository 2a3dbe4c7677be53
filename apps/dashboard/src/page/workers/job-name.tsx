import { visible } from '@citadel/plain-text';
import { createContext, use } from 'react';
import type { SpecView } from '../../api';
import { SpecLink } from '../specs/spec-link';
import { colourAt } from '../text/colours';

/** The specs of the pod, which give each job's rows their name and colour. */
export const PodSpecs = createContext<SpecView[]>([]);

/** Neighbours in the queue, which are the likeliest to run side by side, differ in colour. */
export const colourOfJob = (specs: SpecView[], specId: string): string =>
  colourAt(specs.findIndex(({ id }) => id === specId) + 1);

export function JobName({ project, specId }: { project: string; specId: string }) {
  const specs = use(PodSpecs);
  return (
    <SpecLink className="job-name" project={project} id={specId}>
      <span className={`dot ${colourOfJob(specs, specId)}`} />
      <span className="clip">{visible(specs.find(({ id }) => id === specId)?.title ?? 'Job')}</span>
      <code className="clip">{specId}</code>
    </SpecLink>
  );
}
