import { CirclePause } from 'lucide-react';
import type { ProjectView } from '../../api';
import { Clock } from '../text/time';

/** Why work stands still, and until when. */
export function Pauses({ pauses }: Pick<ProjectView, 'pauses'>) {
  return pauses.map(({ account, models, reason, until }) => (
    <p key={`${account} ${models?.join() ?? ''}`} className="pause" role="status">
      <CirclePause />
      <span>
        <strong>Paused:</strong> {reason} Citadel tries again by itself at <Clock at={until} />.
      </span>
    </p>
  ));
}
