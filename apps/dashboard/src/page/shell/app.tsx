import { useEffect } from 'react';
import { usePathname } from 'wouter/use-browser-location';
import { useStream } from '../data/stream';
import { Pod } from '../pod/pod';
import { waitingIn } from '../pod/waiting';
import { SpecSheet } from '../sheet/spec-sheet';
import { specAt } from '../specs/spec-link';
import { Boundary, Problems } from './problems';
import { TopBar } from './top-bar';

const NOTICES: Partial<Record<string, string>> = {
  disconnected: 'The dashboard cannot be reached. This page catches up as soon as it is back.',
  locked: 'The token has changed. Open the link that Citadel printed when it started.',
};

export function App() {
  const { status, overview } = useStream();
  const projects = overview?.projects ?? [];
  const opened = specAt(usePathname());
  const waiting = projects.reduce((sum, project) => sum + waitingIn(project), 0);

  useEffect(() => {
    document.title = waiting > 0 ? `(${waiting}) Citadel` : 'Citadel';
  }, [waiting]);

  return (
    <>
      <TopBar projects={projects} status={status} />
      <main>
        {NOTICES[status] && (
          <p className="notice" role="alert">
            {NOTICES[status]}
          </p>
        )}
        {overview?.botStopped && (
          <p className="stopped" role="status">
            <strong>The bot is not running.</strong> Commands wait until you run{' '}
            <code>citadel start</code>.
          </p>
        )}
        <Problems of={[overview?.problem]} />
        {!overview && <div className="skeleton tall" role="status" aria-label="Loading" />}
        {overview && projects.length === 0 && (
          <div className="empty tall">
            <strong>No project is served yet</strong>
            <p>
              Run <code>citadel start</code> in a project’s folder, and it appears here.
            </p>
          </div>
        )}
        {projects.map((project) => (
          <Boundary key={project.id}>
            <Pod project={project} />
          </Boundary>
        ))}
        {overview && opened && <SpecSheet {...opened} />}
      </main>
    </>
  );
}
