import { defineConfig, type Options } from 'tsup';

interface LibraryOptions extends Options {
  /** Dependencies that a stock jest cannot require. Only the CommonJS build bundles them. */
  esmOnly?: string[];
}

/** The build that every published library shares: ESM, CommonJS and types for both. */
export function libraryBuild({ esmOnly = [], ...options }: LibraryOptions = {}) {
  return defineConfig({
    entry: ['src/index.ts'],
    format: ['esm', 'cjs'],
    target: 'node20',
    // tsup's type bundler finds `paths` only through `baseUrl`, which TypeScript 6 deprecates.
    dts: { compilerOptions: { baseUrl: '../..', ignoreDeprecations: '6.0' } },
    clean: true,
    noExternal: esmOnly,
    esbuildPlugins: [
      {
        name: 'import-esm-only',
        setup(build) {
          if (build.initialOptions.format !== 'esm') return;
          build.onResolve({ filter: /^\w/ }, ({ path }) =>
            esmOnly.includes(path) ? { external: true } : undefined,
          );
        },
      },
    ],
    ...options,
  });
}
