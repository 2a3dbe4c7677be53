import { createHash, randomBytes } from 'node:crypto';
import { once } from 'node:events';
import { createServer, type IncomingMessage } from 'node:http';
import type { AddressInfo } from 'node:net';
import { onCleanUp } from '../scratch';
import { type ForgeOptions, gitDriver, gitIn, type People, type TestForge } from './driver';
import { type Reply, serveGit } from './git-over-http';
import { checkGraphql, checkRequest, describedAnswer } from './github-description';
import { Refused, Repository } from './github-repository';
import { type Call, REPO, routesOf } from './github-routes';

type Handler = (request: IncomingMessage, url: URL, body: Buffer) => Reply | Promise<Reply>;

const LOGS = `GET ${REPO}/actions/jobs/{job_id}/logs`;
const STATES = { approved: 'APPROVED', 'changes-requested': 'CHANGES_REQUESTED' };

const json = (status: number, data: unknown, headers = {}): Reply => ({
  status,
  headers: { 'content-type': 'application/json; charset=utf-8', ...headers },
  body: JSON.stringify(data),
});
const patternOf = (route: string) =>
  new RegExp(
    `^${route
      .replace(' ', ' /api/v3')
      .replace('{owner}/{repo}', 'owner/project')
      .replace(/\{\w+\}/, '([^/]+)')}$`,
  );

/**
 * GitHub Enterprise on loopback. A request or an answer that GitHub's published description does
 * not allow fails the test. `requests` lists the calls, and `knobs` change how they are answered.
 */
export async function startFakeGitHub({ files, workflow = false }: ForgeOptions = {}) {
  const repository = new Repository(workflow);
  const token = `ghp_${randomBytes(18).toString('hex')}`;
  const requests: { method?: string; url: string; authorization?: string; status: number }[] = [];
  const knobs = {
    token,
    scopes: 'repo, workflow',
    /** Gives a refusal for a request such as `GET /api/v3/user`, or undefined to answer as usual. */
    refuse: (() => undefined) as (
      request: string,
    ) => { status: number; message: string; headers?: object } | undefined,
  };
  const faults: unknown[] = [];
  onCleanUp(() => {
    if (faults.length > 0) throw faults[0];
  });

  async function listen(handle: Handler): Promise<string> {
    const server = createServer((request, response) => {
      const { method, headers } = request;
      const url = new URL(request.url ?? '', `http://${headers.host}`);
      void request
        .toArray()
        .then((chunks) => handle(request, url, Buffer.concat(chunks as Buffer[])))
        .catch((error: unknown) => {
          if (request.complete) faults.push(error);
          return json(500, { message: String(error) });
        })
        .then((reply) => {
          requests.push({
            method,
            url: url.href,
            authorization: headers.authorization,
            status: reply.status,
          });
          response.writeHead(reply.status, reply.headers).end(reply.body);
        });
    });
    await once(server.listen(0, '127.0.0.1'), 'listening');
    onCleanUp(() => server.close().closeAllConnections());
    return `http://127.0.0.1:${(server.address() as AddressInfo).port}`;
  }

  const logStorage = await listen((_, { pathname }) => ({
    status: 200,
    body: repository.jobs.find(({ id }) => pathname === `/${id}`)?.log,
  }));
  const origin = await listen(async (request, url, bytes) => {
    if (!url.pathname.startsWith('/api/')) {
      const reply = await serveGit(repository.root, request, url, bytes);
      if (url.pathname.endsWith('/git-receive-pack')) repository.afterPush();
      return reply;
    }
    const line = `${request.method} ${url.pathname}`;
    if (request.headers.authorization !== `token ${knobs.token}`)
      return json(401, { message: 'Bad credentials' });
    const refusal = knobs.refuse(line);
    if (refusal) return json(refusal.status, { message: refusal.message }, refusal.headers);
    const body: unknown = bytes.length > 0 ? JSON.parse(bytes.toString()) : undefined;
    if (line === 'POST /api/graphql') return changeDraft(body);
    const reply = answer(line, url, body);
    if (request.method !== 'GET' || reply.status !== 200) return reply;
    const etag = `"${createHash('sha1')
      .update(reply.body ?? '')
      .digest('hex')}"`;
    return request.headers['if-none-match'] === etag
      ? { status: 304 }
      : { ...reply, headers: { ...reply.headers, etag } };
  });
  const url = `${origin}/owner/project`;
  const routes = routesOf(repository, url);

  function answer(line: string, { searchParams: query, href }: URL, body: unknown): Reply {
    const route = [LOGS, ...Object.keys(routes)].find((one) => patternOf(one).test(line));
    if (!route) throw new Error(`The fake GitHub does not know ${line}`);
    checkRequest(route, query, body);
    const id = patternOf(route).exec(line)?.[1] ?? '';
    if (route === LOGS) return { status: 302, headers: { location: `${logStorage}/${id}` } };
    const headers: Record<string, string> = { 'x-oauth-scopes': knobs.scopes };
    const page: Call['page'] = (items) => {
      const [size, number] = [
        Math.min(Number(query.get('per_page') ?? 30), 100),
        Number(query.get('page') ?? 1),
      ];
      const next = new URL(href);
      next.searchParams.set('page', String(number + 1));
      if (items.length > size * number) headers.link = `<${next.href}>; rel="next"`;
      return items.slice(size * (number - 1), size * number);
    };
    try {
      const status = line.startsWith('POST') ? 201 : 200;
      const fields = routes[route]?.({ id, query, body: body as Call['body'], page });
      return json(status, describedAnswer(route, status, fields), headers);
    } catch (error) {
      if (!(error instanceof Refused)) throw error;
      // The description leaves out that any route can answer 404.
      const fields = { message: error.message };
      return json(
        error.status,
        error.status === 404 ? fields : describedAnswer(route, error.status, fields),
      );
    }
  }

  function changeDraft(body: unknown): Reply {
    const { query, variables } = body as { query: string; variables: { id: string } };
    checkGraphql(query);
    repository.pull(Number(variables.id.replace('PR_', ''))).draft = query.includes(
      'convertPullRequestToDraft',
    );
    return json(200, { data: {} });
  }

  const forge: TestForge = {
    kind: 'github',
    url,
    token,
    env: { GH_HOST: origin, GH_TOKEN: token },
    ...(await gitDriver(url, files)),
    serverGit: (...args) => gitIn(repository.dir, ...args),
    ...peopleAt(repository, url),
    expireToken: later(() => void (knobs.token = 'another')),
  };
  return { ...forge, requests, knobs };
}

/** The lines that GitHub's runner logs for a step. */
const stepLog = (command: string, output: string, failed = false): string[] => [
  `##[group]Run ${command}`,
  '##[endgroup]',
  ...output.split('\n'),
  ...(failed ? ['##[error]Process completed with exit code 1.'] : []),
];

/** The driver's calls are promises, as they are on Gitea. */
const later =
  <Args extends unknown[], Result>(act: (...args: Args) => Result) =>
  (...args: Args) =>
    Promise.resolve().then(() => act(...args));

function peopleAt(repository: Repository, url: string): Omit<People, 'expireToken'> {
  return {
    comment: later(
      (number, body) => void repository.issue(number).comments.push(repository.note(body)),
    ),
    review: later((number, { verdict, body, comments = [] }) => {
      const { reviews, lineComments } = repository.pull(number);
      reviews.push({ ...repository.note(body), state: verdict ? STATES[verdict] : 'COMMENTED' });
      for (const { file, line, body } of comments)
        lineComments.push({ ...repository.note(body), path: file, line });
    }),
    reportStatus: later((commit, { name, ...status }) => {
      const before = repository.statuses.get(commit);
      repository.statuses.set(
        commit,
        new Map(before).set(name, { id: repository.newId(), ...status }),
      );
    }),
    finishWorkflow: later((commit, conclusion, log = '') => {
      const job = repository.jobs.find((one) => one.commit === commit);
      if (!job) throw new Error(`No workflow ran on ${commit}`);
      const now = new Date().toISOString();
      const lines = [
        ...stepLog('npm ci', 'added 1 package'),
        ...stepLog('npm test', log, conclusion === 'failure'),
        'Cleaning up',
      ];
      Object.assign(job, {
        conclusion,
        at: now.replace(/\.\d+/, ''),
        log: lines.map((line) => `${now} ${line}\n`).join(''),
      });
    }),
    protect: later((branch, rules = {}) => repository.protect(branch, rules)),
    allowOnly: later((method) => void (repository.methods = [method])),
    merge: later(
      (number, method = 'merge') => void repository.merge(repository.pull(number), method),
    ),
    close: later((number) => void (repository.issue(number).state = 'closed')),
    fileIssue: later((title, body) => {
      const { number } = repository.file({ title, body, author: 'colleague' });
      return { number, url: `${url}/issues/${number}` };
    }),
  };
}
