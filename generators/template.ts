import { readFileSync } from 'node:fs';
import { createRequire } from 'node:module';
import type Handlebars from 'handlebars';
import { packagePath } from '../dsl/package-path.js';

const compiled = new Map<string, Handlebars.TemplateDelegate>();

/** Lays out already quoted text with a template from `templates/`. A missing value is an error. */
export function renderTemplate(name: string, values: object): string {
  let template = compiled.get(name);
  if (!template) {
    // Loaded late, since a run whose scripts are all cached never needs it.
    const { compile } = createRequire(import.meta.url)('handlebars') as typeof Handlebars;
    template = compile(readFileSync(packagePath('templates', name), 'utf8'), {
      strict: true,
      noEscape: true,
    });
    compiled.set(name, template);
  }
  return template(values);
}
