import { findForge, type Forge, harmless } from '../src';
import { startGitea, testWithGitea, until } from '@citadel/test-kit';

const shown = (text: string) => harmless(text).replaceAll('\u2060', '|');

test.each([
  ['Thanks @ann and @acme/team', 'Thanks @|ann and @|acme/team'],
  ['Fixes #1, acme/shop#2, GH-3 and !4', 'Fixes #|1, acme/shop#|2, GH|-3 and !|4'],
  ['Closes https://github.com/a/b/issues/1', 'Closes h|ttps://github.com/a/b/issues/1'],
  ['&commat;ann &#35;1', '&|commat;ann &|#|35;1'],
  ['<!-- hidden --><details>', '<|!-- hidden --><|details>'],
  ['[//]: # (hidden)\n![](x "hidden")', '[//]|: # (hidden)\n!|[]|(x "hidden")'],
  ['Fix [skip ci]\n\nCo-authored-by: Ann', 'Fix [|skip ci]\n\nCo-authored-by|: Ann'],
  ['```js\nlet open', '```js\nlet open\n```'],
  ['a\u202Eb', 'a⟨U+202E⟩b'],
])('%j neither acts nor hides, however often it is treated', (text, expected) => {
  expect(shown(text)).toBe(expected);
  expect(harmless(harmless(text))).toBe(harmless(text));
});

test('ordinary Markdown is left as it is', () => {
  const text = '## Why\n\n- **a** < b && c! See https://example.com/docs\n\n```sh\nnpm test\n```';
  expect(harmless(text)).toBe(text);
});

testWithGitea(
  'on Gitea, treated text pings nobody and touches no issue, where plain text does',
  async () => {
    const site = await startGitea();
    const forge = (await findForge(site.checkout.dir, {
      env: { PATH: process.env.PATH, ...site.env },
    })) as Forge;
    const spared = await site.fileIssue('Spared', '');
    const control = await site.fileIssue('Control', '');
    const text = harmless(
      ['@colleague', '&#64;colleague', '<!-- hidden -->', '[a]: # (unseen)']
        .concat(
          [
            '#1',
            'owner/project#1',
            '!1',
            '\\#1',
            '#**1**',
            spared.url,
            `<${spared.url}>`,
            `[x](${spared.url})`,
          ].map((one) => `Closes ${one}`),
        )
        .join('\n\n'),
    );
    const title = harmless('Fixes #1 for @colleague');
    const head = await site.push('work', { 'a.txt': 'a' }, { message: text });
    const { number } = await forge.openPullRequest({
      branch: 'work',
      base: 'main',
      title,
      body: text,
    });
    await until(async () => (await forge.pullRequest(number)).conflict === 'none');
    await forge.merge(number, { head, title, message: `${text}\n\nCloses #${control.number}` });

    await until(async () => (await forge.issue(control.number)).state === 'closed');
    expect(await site.api('GET /repos/owner/project/issues/1/timeline')).toBeNull();
    expect(
      await site.api('GET /repos/owner/project/issues?state=all&mentioned_by=colleague'),
    ).toEqual([]);
    await site.fileIssue('Ping', '@owner');
    expect(await site.api('GET /repos/owner/project/issues?mentioned_by=owner')).toHaveLength(1);
  },
);
