import type { SpecStatus } from '@citadel/spec-store';
import { Search } from 'lucide-react';
import { useDeferredValue, useMemo, useState } from 'react';
import type { SpecView } from '../../api';
import type { Resource } from '../data/use-resource';
import { NextStep } from '../shell/next-step';
import { Column } from './column';
import { search } from './search';
import { STATUSES } from './status';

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
