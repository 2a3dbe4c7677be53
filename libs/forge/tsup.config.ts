import { libraryBuild } from '../../tsup.base';

export default libraryBuild({ esmOnly: ['@octokit/endpoint'] });
