import { CirclePause } from 'lucide-react';
import type { ProjectView } from '../../api';
import { Clock } from '../text/time';

/** Why work stands still, and until when. */
export function Pauses({ pauses }: Pick<ProjectView, 'pauses'>) {
  return pauses.map(({ account, models, reason, until }) => (
    <p key={`${account} ${models?.join() ?? ''}`} className="pause" role="status">
      <CirclePause />
      <span>
        <strong>
          Paused until <Clock at={until} />.
        </strong>{' '}
        {reason} The work goes on by itself.
      </span>
    </p>
  ));
}
