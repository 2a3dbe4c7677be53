import type { ProjectView } from '../../api';
import { STATE_NAMES } from './state';

interface Props {
  project: ProjectView;
  shown: string[];
  onToggle: (workerId: string) => void;
}

/** A pill for each worker, which adds or removes its panel. */
export function WorkersBar({ project, shown, onToggle }: Props) {
  return (
    <div className="workers-bar" role="group" aria-label={`Workers of ${project.name}`}>
      {project.workers.map(({ id, icon, label, state }) => (
        <button
          key={id}
          className="pill"
          aria-pressed={shown.includes(id)}
          onClick={() => onToggle(id)}
        >
          <span aria-hidden>{icon}</span>
          <span className="clip">{label}</span>
          {state !== 'idle' && (
            <span className={`dot ${state}`} role="img" aria-label={STATE_NAMES[state]} />
          )}
        </button>
      ))}
    </div>
  );
}
