import { visible } from '@citadel/plain-text';
import type { SpecStatus } from '@citadel/spec-store';
import { Search } from 'lucide-react';
import { useDeferredValue, useMemo, useState } from 'react';
import { Virtualizer } from 'virtua';
import type { SpecView } from '../../api';
import type { Resource } from '../data/use-resource';
import { NextStep } from '../shell/next-step';
import { Clock } from '../text/time';
import { search } from './search';
import { SpecLink } from './spec-link';
import { Standing, StatusIcon, STATUSES } from './status';

/** The height of a card whose title takes one line. */
const CARD_PX = 69;

/** A kanban of the five statuses, with the latest change first. */
export function SpecPanel({ project, specs }: { project: string; specs: Resource<SpecView[]> }) {
  const { data, error } = specs;
  const [query, setQuery] = useState('');
  const sought = useDeferredValue(query);
  const found = useMemo(
    () =>
      search(data ?? [], sought).sort((a, b) => Date.parse(b.updatedAt) - Date.parse(a.updatedAt)),
    [data, sought],
  );

  return (
    <section className="specs" aria-label={`Specs of ${project}`}>
      <header className="section-head">
        <h3>Specs</h3>
        <span className="faint" role="status">
          {data && (sought.trim() ? `${found.length} of ${data.length}` : data.length)}
        </span>
        <label className="search">
          <Search />
          <input
            type="search"
            placeholder="Search specs"
            aria-label="Search specs"
            value={query}
            onChange={(event) => setQuery(event.target.value)}
          />
        </label>
      </header>
      {!data && !error && <div className="skeleton" />}
      {data?.length === 0 && (
        <p className="hint">
          No specs yet. Ask the consultant for one:{' '}
          <NextStep project={project} commands={['/c What should we build next?']} />
        </p>
      )}
      {data && (
        <div className="board" role="group" aria-label="Board" tabIndex={0}>
          {(Object.keys(STATUSES) as SpecStatus[]).map((status) => (
            <Column
              key={status}
              project={project}
              status={status}
              specs={found.filter((spec) => spec.status === status)}
            />
          ))}
        </div>
      )}
    </section>
  );
}

function Column({
  project,
  status,
  specs,
}: {
  project: string;
  status: SpecStatus;
  specs: SpecView[];
}) {
  return (
    <div className="column" role="group" aria-label={STATUSES[status].name}>
      <h4>
        <StatusIcon status={status} /> {STATUSES[status].name}
        <span className="faint">{specs.length}</span>
      </h4>
      <div className="cards">
        <Virtualizer data={specs} itemSize={CARD_PX}>
          {(spec) => (
            <div key={spec.id} className="slot">
              <SpecLink className="card" project={project} id={spec.id}>
                <span className="title">{visible(spec.title)}</span>
                <span className="meta">
                  <code className="clip">{spec.id}</code>
                  <Standing project={project} spec={spec} />
                  <Clock at={spec.updatedAt} short />
                </span>
              </SpecLink>
            </div>
          )}
        </Virtualizer>
      </div>
      {specs.length === 0 && <p className="none">None</p>}
    </div>
  );
}
