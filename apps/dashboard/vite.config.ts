import react from '@vitejs/plugin-react';
import { defineConfig } from 'vite';

export default defineConfig({
  root: 'src/page',
  plugins: [react()],
  resolve: { tsconfigPaths: true },
  build: {
    outDir: '../../dist/page',
    emptyOutDir: true,
    // The content security policy allows no `data:` address.
    assetsInlineLimit: 0,
    // All have `light-dark()`, which lets one part of a light page be dark.
    cssTarget: ['chrome123', 'firefox128', 'safari17.5'],
    license: { fileName: 'licenses.md' },
  },
});
