import { finishSpec, SITE, startOwnersServer, testWithPreview, until } from '@citadel/test-kit';
import { gitStage, sh, write } from './git-stage';

testWithPreview(
  "the owner and the reviewer see what changed, and the owner's server on that port is left alone",
  async () => {
    const own = await startOwnersServer();
    const { telegram, model } = await gitStage({
      files: { ...SITE, 'index.html': '<h1>Shop</h1>', 'about.html': '<h1>About us</h1>' },
      settings: {
        preview: { command: 'node serve.cjs', port: own.port, paths: ['/', '/about', '/cart'] },
      },
      specs: [{ id: 's1', files: ['index.html', 'cart.html'], proof: 'review' }],
    });
    model.on(
      'Implement spec',
      write('cart.html', '<h1>Your cart</h1>'),
      sh('echo Cart >> index.html'),
      finishSpec(),
    );

    await telegram.ask('/run s1', 'Started');
    await until(
      () => model.requests.some(({ images }) => images.length > 0),
      'the review',
      200_000,
    );
    const card = await telegram.next('No visible change: /about');
    const photos = telegram.messages.filter(({ file }) => file);
    expect(photos.map(({ text }) => text)).toEqual([
      '/ · phone, 390 px · before',
      '/ · phone, 390 px · after',
      '/ · laptop, 1280 px · before',
      '/ · laptop, 1280 px · after',
      '/cart · phone, 390 px · after · new page',
      '/cart · laptop, 1280 px · after · new page',
    ]);
    expect(new Set(photos.map(({ albumId }) => albumId)).size).toBe(1);
    expect(photos.every(({ silent, file }) => silent && file.kind === 'photo')).toBe(true);
    expect(card.id).toBe(photos.at(-1).id + 1);
    expect(own.asked).toEqual([]);

    const review = model.requests.find(({ images }) => images.length > 0);
    expect(review.prompt).toContain('2. / · phone, 390 px · after');
    expect(review.images.map(({ base64 }) => base64)).toEqual(
      photos.map(({ file }) => file.bytes.toString('base64')),
    );

    expect((await telegram.ask('/diff s1', 'Your cart')).text).toContain('2 files');
    await telegram.ask('/spec s1', 'No visible change');
    expect(telegram.messages.filter(({ file }) => file)).toHaveLength(3 * photos.length);
  },
  300_000,
);
