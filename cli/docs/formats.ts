/** The reference of the stored formats, from the comments on their schemas' fields. */
import { packagePath } from '../../dsl/package-path.js';
import { recipeProject } from '../generate/recipe-project.js';
import { optionsOf } from './api.js';
import { code, oneLine, table } from './markdown.js';

const introduction = `# Format reference

These are the fields of the JSON files that benchsmith stores. [Stored formats](../formats.md) says where each file is.
In a field's path, \`*\` stands for any item of a list, or any key. Times are Unix seconds. \`submission.json\` has a
\`version\` too. The fields inside an allocation's are mostly the options of [the DSL](dsl.md).`;

const formats = [
  { title: '`status.json`', file: 'dsl/schema/run-status.ts', type: 'RunStatus', isNested: true },
  { title: '`submission.json`', file: 'cli/jobs/submission.ts', type: 'Submission', isNested: true },
  { title: 'An allocation', file: 'dsl/schema/allocation.ts', type: 'Allocation', isNested: false },
];

export function formatsPage(): string {
  const project = recipeProject(formats.map(({ file }) => packagePath(file)));
  const sections = formats.flatMap(({ title, file, type, isNested }) => {
    const alias = project.getSourceFileOrThrow(packagePath(file)).getTypeAliasOrThrow(type);
    const rows = optionsOf([alias.getType()], alias)
      .filter(({ path }) => isNested || !path.includes('.'))
      .map(({ path, type, isRequired, doc }) => [
        code(path),
        code(type) + (isRequired ? '' : ', optional'),
        oneLine(doc),
      ]);
    return [`## ${title}`, table(['Field', 'Type', 'Meaning'], rows)];
  });
  return [introduction, ...sections].join('\n\n');
}
