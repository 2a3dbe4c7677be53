import type { Job } from './job';
import type { CheckHost } from './order';

/**
 * Asks the owner for a command of setup or a check. Each runs many times in a job, so "for this
 * run" lasts until the job's card.
 */
export function rememberingAnswers({ host, allowed }: Job): CheckHost['options']['onPermission'] {
  const ask = host.options.onPermission;
  return (
    ask &&
    (async (request, signal) => {
      const key = `${request.kind} ${request.subject}`;
      const answer = allowed.has(key) ? 'run' : await ask(request, signal);
      if (answer === 'run') allowed.add(key);
      return answer;
    })
  );
}
