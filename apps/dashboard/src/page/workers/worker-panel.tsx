import { X } from 'lucide-react';
import type { ProjectView, WorkerView } from '../../api';
import { ChatPanelView } from './chat-panel-view';
import { STATE_NAMES } from './state';
import { TerminalPanelView } from './terminal-panel-view';
import { useSSEStream } from './use-sse-stream';

interface Props {
  project: ProjectView;
  worker: WorkerView;
  onClose: () => void;
}

/** One worker's log, as a chat or as a terminal by the worker's type. */
export function WorkerPanel({ project, worker, onClose }: Props) {
  const stream = useSSEStream(project, worker);
  const View = worker.type === 'chat' ? ChatPanelView : TerminalPanelView;
  return (
    <section className={`panel ${worker.type}`} aria-label={`${worker.label} in ${project.name}`}>
      <header>
        <span aria-hidden>{worker.icon}</span>
        <h3 className="clip">{worker.label}</h3>
        <span className="faint clip engine">{worker.engine}</span>
        <span className={`state ${stream.state}`} role="status">
          <span className={`dot ${stream.state}`} />
          {STATE_NAMES[stream.state]}
        </span>
        <button className="icon-button" aria-label={`Close ${worker.label}`} onClick={onClose}>
          <X />
        </button>
      </header>
      <View project={project} worker={worker} stream={stream} />
    </section>
  );
}
