import type { Projects } from '../files/projects';
import type { Project } from '../files/project';
import { readChanges } from '../sheet/changes';
import { specDetail, specPicture } from '../sheet/spec-detail';
import { FileAnswer, HttpError } from './reply';

const MOST_RECORDS = 1000;

/** Answers `/api/<path>`. */
export async function answerApi(
  projects: Projects,
  path: string[],
  query: URLSearchParams,
): Promise<unknown> {
  const [root, name, part, key, ...rest] = path;
  const unknown = new HttpError(404, 'The API has no such address.');
  if (root !== 'projects' || (rest.length > 0 && part !== 'specs')) throw unknown;
  const { served, problem } = projects.list();
  if (name === undefined) {
    if (problem) throw new HttpError(500, problem);
    return Promise.all(served.map((project) => project.view()));
  }

  const project = served.find((one) => one.name === name);
  if (!project) throw new HttpError(404, `No project called "${name}" is served.`);
  if (part === undefined) return project.view();
  if (part === 'costs' && key === undefined) return project.ledger.totals();
  if (part === 'specs' && key === undefined) return (await project.board.read()).specs;
  if (part === 'specs' && key !== undefined) return answerSpec(project, key, rest, query);
  if (part === 'logs' && key !== undefined) {
    const limit = Math.min(Number(query.get('limit') ?? 100), MOST_RECORDS);
    return project.logs.read(key, { before: query.get('before') ?? undefined, limit });
  }
  throw unknown;
}

/** Answers `/api/projects/<name>/specs/<id>/<path>`. */
async function answerSpec(project: Project, id: string, path: string[], query: URLSearchParams) {
  const found = <T>(answer: T | undefined, what: string): T => {
    if (answer === undefined) throw new HttpError(404, `${project.name} has no ${what} "${id}".`);
    return answer;
  };
  const [part, file, ...rest] = path;
  if (part === undefined) {
    return found(await specDetail(project, id, { withDiff: query.get('diff') !== 'no' }), 'spec');
  }
  if (part === 'changes' && file === undefined) {
    return found(await readChanges(project, id), 'changes for the spec');
  }
  if (part === 'pictures' && file !== undefined && rest.length === 0) {
    const { type, bytes } = found(await specPicture(project, id, file), 'such picture of the spec');
    return new FileAnswer(type, bytes);
  }
  throw new HttpError(404, 'The API has no such address.');
}
