/** A path in a folder that holds no part of the project itself: examples, fixtures, docs, others' code. */
export const ASIDE =
  /(^|\/)(\.[^/]+|_*(examples?|samples?|demos?|playgrounds?|templates?|([^/]*[-_])?fixtures?|test[-_]?data|mocks?|docs?|documentation|bench(es|marks?)?|fuzz(ing)?|vendor(ed)?|(third|3rd)[-_]?party|extern(al)?|deps|node_modules|bower_components|site-packages)_*)\//i;

/** A manifest among tests is the input of one. */
export const AMONG_TESTS = /(^|\/)(tests?|__tests__|spec|src\/it)\//;

/** A file that no check is expected to test: prose, pictures, and the settings of CI, editors and git. */
export const NOT_CODE =
  /\.(md|mdx|markdown|rst|adoc|png|jpe?g|gif|svg|ico|webp|pdf)$|(^|\/)(?!CMakeLists|requirements|constraints)[^/]*\.txt$|(^|\/)(README|LICEN[CS]E|COPYING|NOTICE|AUTHORS|CHANGES|CHANGELOG|CODEOWNERS|Jenkinsfile|azure-pipelines\.yml|\.(git\w+|editorconfig|mailmap|travis\.yml|gitlab-ci\.yml))$|^(docs?|\.(github|gitea|gitlab|circleci|buildkite|vscode|idea))\//;
