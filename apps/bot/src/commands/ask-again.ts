import { refusal, type Handler } from './request';

export const askAgain: Handler<'ask-again', 'jobs'> = ({ id }, { project, place }, { jobs }) =>
  jobs.parking(project)?.askAgain(id, place)
    ? undefined
    : refusal(`${id} is no longer waiting for an answer.`);
