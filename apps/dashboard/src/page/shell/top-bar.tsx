import { Monitor, Moon, Sun } from 'lucide-react';
import { useLayoutEffect } from 'react';
import type { ProjectView } from '../../api';
import type { StreamState } from '../data/stream';
import { useStored } from '../data/use-stored';
import logo from '../logo.svg';
import { waitingIn } from '../pod/waiting';

const STATUS_NAMES = {
  connecting: 'Connecting',
  live: 'Live',
  disconnected: 'Disconnected',
  locked: 'Locked out',
};

const THEMES = {
  system: { Icon: Monitor, next: 'light' },
  light: { Icon: Sun, next: 'dark' },
  dark: { Icon: Moon, next: 'system' },
};

export function TopBar({
  projects,
  status,
}: { projects: ProjectView[] } & Pick<StreamState, 'status'>) {
  return (
    <header className="top-bar">
      <h1>
        <img src={logo} alt="" width={20} height={20} /> Citadel
      </h1>
      {projects.length > 1 && (
        <nav aria-label="Projects">
          {projects.map((project) => (
            <a key={project.id} href={`#pod-${project.id}`}>
              <span className="clip">{project.name}</span>
              {waitingIn(project) > 0 && <span className="badge">{waitingIn(project)}</span>}
            </a>
          ))}
        </nav>
      )}
      <span className={`state ${status}`} role="status">
        <span className={`dot ${status}`} /> {STATUS_NAMES[status]}
      </span>
      <ThemeButton />
    </header>
  );
}

function ThemeButton() {
  const [stored, store] = useStored('citadel-theme');
  const theme = stored === 'light' || stored === 'dark' ? stored : 'system';
  const { Icon, next } = THEMES[theme];
  useLayoutEffect(() => {
    document.documentElement.dataset.theme = theme;
  }, [theme]);
  const label = `Theme: ${theme}. Switch to ${next}`;
  return (
    <button className="icon-button" aria-label={label} title={label} onClick={() => store(next)}>
      <Icon />
    </button>
  );
}
