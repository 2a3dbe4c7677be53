import { visible } from '@citadel/plain-text';
import type { ProjectView } from '../../api';

/** The other machines that run checks. */
export function Runners({ project }: { project: ProjectView }) {
  if (!project.runners) return null;
  const { redis, runners } = project.runners;
  const isReachable = redis === 'connected';
  return (
    <section aria-label={`Runners of ${project.name}`}>
      <header className="section-head">
        <h3>Runners</h3>
        {!isReachable && <span className="tag bad">Redis cannot be reached</span>}
      </header>
      <ul className="roster">
        {runners.map(({ name, places, busy }, index) => (
          <li key={index}>
            <b>{visible(name)}</b>
            <span className={busy > 0 ? 'state busy' : 'state'}>
              <span className={busy > 0 ? 'dot busy' : 'dot'} />
              {busy} of {places} busy
            </span>
          </li>
        ))}
        {runners.length === 0 && <li className="faint">None is connected, so checks run here.</li>}
      </ul>
    </section>
  );
}
