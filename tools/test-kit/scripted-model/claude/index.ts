import { json } from 'node:stream/consumers';
import { sendJson, type Dialect } from '../dialect';
import { isAside, readRequest, type RequestBody } from './read';
import { sendError, sendStream, sendWhole } from './reply';

/** The Messages API. */
export const claude: Dialect = {
  env: (url) => ({
    ANTHROPIC_API_KEY: 'sk-ant-scripted-model',
    ANTHROPIC_BASE_URL: url,
    CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC: '1',
  }),
  paths: /^\/v1\/messages(\/count_tokens)?$/,

  async serve({ incoming, response, path, replyTo }) {
    if (path.endsWith('/count_tokens')) {
      sendJson(response, 200, { input_tokens: 100 });
      return;
    }
    const body = (await json(incoming)) as RequestBody;
    const { authorization, 'x-api-key': apiKey } = incoming.headers;
    const key = authorization?.replace('Bearer ', '') ?? String(apiKey);
    const request = readRequest(body);
    const reply = await replyTo({ ...request, key, isAside: isAside(request) });
    if (!Array.isArray(reply)) sendError(response, reply);
    else await (body.stream ? sendStream : sendWhole)(response, body.model, reply);
  },
};
