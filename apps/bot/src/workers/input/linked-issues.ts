import { once } from 'node:events';
import type { Comment, Issue } from '@citadel/forge';
import { messageOf, readable, sections } from '@citadel/plain-text';
import type { Database } from '../../home/database';
import type { Secrets } from '../../home/secrets';
import { StoredValue } from '../../home/stored-value';
import type { Forges } from '../../projects/forges';
import type { RunInput } from './input';

const MAY_LINK = /\/(issues|pulls?)\/\d/i;
const MOST_LINKS = 5;
const LONGEST_BODY = 20_000;
const LONGEST_COMMENTS = 10_000;
const MOST_REMEMBERED = 50;

/** What a message's links brought. */
export interface Linked {
  issues: (Pick<Issue, 'kind' | 'url' | 'state'> & { text: string })[];
  /** Why a link brought nothing. */
  problems: string[];
}

/** An open issue that the owner sent, and the run that it came with. */
export interface Sent {
  url: string;
  runId: string;
}

interface Project {
  dir: string;
}

/** Fetches the project's issues and pull requests that the owner links to. */
export class LinkedIssues {
  constructor(private readonly parts: { db: Database; forges: Forges; secrets: Secrets }) {}

  /** A stop does not wait for a slow forge. */
  async read(
    project: Project,
    input: RunInput,
    runId: string,
    signal: AbortSignal,
  ): Promise<Linked> {
    const linked: Linked = { issues: [], problems: [] };
    const text = sections(input.text, ...input.forwards.map(({ text }) => text));
    if (!MAY_LINK.test(text) || signal.aborted) return linked;
    const fetched = this.#fetch(project, text, linked).catch((error: unknown) =>
      linked.problems.push(messageOf(error)),
    );
    await Promise.race([fetched, once(signal, 'abort')]);

    const open = linked.issues.filter(({ kind, state }) => kind === 'issue' && state === 'open');
    const earlier = this.sentIn(project).filter(
      ({ url }) => !linked.issues.some((one) => one.url === url),
    );
    this.#sent(project).set(
      [...earlier, ...open.map(({ url }) => ({ url, runId }))].slice(-MOST_REMEMBERED),
    );
    return linked;
  }

  async #fetch(project: Project, text: string, { issues, problems }: Linked): Promise<void> {
    const forge = await this.parts.forges.of(project);
    if (!forge || forge.kind === 'other') return;
    const numbers = forge.linkedIn(text);
    if (numbers.length > MOST_LINKS) problems.push(`Only the first ${MOST_LINKS} links were read.`);
    for (const number of numbers.slice(0, MOST_LINKS)) {
      try {
        const issue = this.parts.secrets.redactJson(await forge.issue(number));
        issues.push({
          kind: issue.kind,
          url: issue.url,
          state: issue.state,
          text: issueText(issue),
        });
      } catch (error) {
        problems.push(`#${number} could not be read. ${messageOf(error)}`);
      }
    }
  }

  sentIn(project: Project): Sent[] {
    return this.#sent(project).get() ?? [];
  }

  #sent({ dir }: Project) {
    return new StoredValue<Sent[]>(this.parts.db, 'sent-issues', dir);
  }
}

function issueText({ title, author, body, comments }: Issue): string {
  const talk = sections(...comments.map(commentText));
  const cut = '[cut for length]';
  return readable(
    sections(
      `${title}\nOpened by ${author}`,
      body.length > LONGEST_BODY ? `${body.slice(0, LONGEST_BODY)} ${cut}` : body,
      talk.length > LONGEST_COMMENTS ? `${cut} ${talk.slice(-LONGEST_COMMENTS)}` : talk,
    )
      .replace(/\r\n?/g, '\n')
      .toWellFormed(),
  );
}

function commentText({ author, verdict, file, line, body }: Comment): string {
  const place = file ? ` on ${file}${line ? `:${line}` : ''}` : '';
  return `${verdict ? `Review (${verdict})` : 'Comment'} by ${author}${place}:\n${body}`;
}
