import { ChevronDown } from 'lucide-react';
import { useState } from 'react';
import type { ProjectView } from '../../api';
import { NextStep } from '../shell/next-step';
import { Clock } from '../text/time';
import { count } from '../text/units';

/** Names the active worker. A click shows what `/role` would, and changes nothing. */
export function RoleToggle({ project }: { project: ProjectView }) {
  const [open, setOpen] = useState(false);
  const { role, since, messageCount } = project.activeRole;
  const worker = project.workers.find(({ id }) => id === role);
  const others = project.workers.filter((other) => other !== worker);
  const id = `role-${project.id}`;
  return (
    <div className="role">
      <button
        className="role-toggle"
        aria-expanded={open}
        popoverTarget={id}
        style={{ anchorName: `--${id}` }}
      >
        <span className="faint">Active</span> <span aria-hidden>{worker?.icon}</span>{' '}
        <span className="clip">{worker?.label ?? role}</span> <ChevronDown />
      </button>
      <div
        id={id}
        className="role-info"
        popover="auto"
        style={{ positionAnchor: `--${id}` }}
        onToggle={(event) => setOpen(event.newState === 'open')}
      >
        <strong>
          {worker ? `Plain messages go to ${worker.label}` : `“${role}” is no longer a worker`}
        </strong>
        {worker && (
          <dl className="facts">
            <dt>Access</dt>
            <dd>{worker.type === 'chat' ? 'Reads only' : 'Edits and runs commands'}</dd>
            <dt>Agent</dt>
            <dd>
              {worker.engine}
              {worker.fallback && `, or ${worker.fallback} at a limit`}
            </dd>
            <dt>Tools</dt>
            <dd>{worker.tools === 'all' ? 'All' : worker.tools.join(', ') || 'None'}</dd>
            <dt>Thread</dt>
            <dd>{messageCount > 0 ? count(messageCount, 'message') : 'New'}</dd>
            <dt>Since</dt>
            <dd>{since ? <Clock at={since} /> : 'The start, by default'}</dd>
          </dl>
        )}
        <p className="faint">To switch, choose a worker in your chat.</p>
        <div className="commands">
          <NextStep
            project={project.name}
            card={{ kind: 'workers' }}
            commands={others.map((other) => `/role ${other.id}`)}
          />
        </div>
        {project.waiting.some(({ kind }) => kind === 'config') && (
          <p className="source faint">
            This is what the project’s files say. Their change is not in force until you confirm it.
          </p>
        )}
      </div>
    </div>
  );
}
