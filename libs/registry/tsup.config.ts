import { libraryBuild } from '../../tsup.base';

export default libraryBuild({
  // Gives the CommonJS build an `import.meta.url`.
  shims: true,
});
