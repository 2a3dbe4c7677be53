import { visible } from '@citadel/plain-text';
import type { ProjectView, RoutineView } from '../../api';
import { NextStep } from '../shell/next-step';
import { Clock } from '../text/time';

/** What the clock starts, and when next. */
export function Routines({ project }: { project: ProjectView }) {
  if (project.routines.length === 0) return null;
  const task = ({ worker, prompt }: RoutineView) => {
    if (prompt === undefined) return 'Runs all approved specs';
    return `${project.workers.find(({ id }) => id === worker)?.label ?? worker ?? ''}: ${prompt}`;
  };
  return (
    <section aria-label={`Routines of ${project.name}`}>
      <header className="section-head">
        <h3>Routines</h3>
        <NextStep project={project.name} card={{ kind: 'routines' }} commands={['/routines']} />
      </header>
      <ul className="roster">
        {project.routines.map((routine) => (
          <li key={routine.id}>
            <b>{routine.id}</b>
            {routine.paused && <span className="tag warn">Paused</span>}
            {!routine.paused && routine.nextAt && (
              <span className="figures">
                Next <Clock at={routine.nextAt} />
              </span>
            )}
            <p>{visible(task(routine))}</p>
            <p className="faint">
              {routine.schedule} ({routine.timezone})
              {routine.lastAt && (
                <>
                  {' · '}Last <Clock at={routine.lastAt} />
                </>
              )}
            </p>
          </li>
        ))}
      </ul>
    </section>
  );
}
