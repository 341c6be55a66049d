import type { VNode } from 'preact';
import { useState } from 'preact/hooks';
import type { Installed } from '../../server/api/skills.js';
import { send } from '../data/http.js';
import { type Control, Field } from '../forms/fields.js';
import { Form } from '../forms/form.js';
import { Card, Notice, Page } from '../parts/layout.js';
import { linkTo, pathTo } from '../route.js';
import { Badges } from './badges.js';
import { Check } from './fields.js';

export function Import(): VNode {
  const [file, setFile] = useState<File>();
  const [force, setForce] = useState('');
  const [imported, setImported] = useState<Installed[]>([]);
  const choose = (event: Event): void => setFile((event.target as HTMLInputElement).files?.[0]);

  async function upload(): Promise<void> {
    setImported([]);
    const path = pathTo(['skills', 'import'], { file_name: file?.name, force });
    setImported(await send('POST', path, file, { 'Content-Type': 'application/zip' }));
  }

  return (
    <Page title="Import a skill" about="Nothing in it runs until you enable it or run it" back="Skills">
      <div class="columns">
        <Card title="From a zip">
          <Form onSubmit={upload} submit="Import">
            <Field label="Zip file" required>
              {(control: Control): VNode => <input {...control} type="file" accept=".zip" onChange={choose} />}
            </Field>
            <Check label="Replace a skill of the same name" value={force} onChange={setForce} />
          </Form>
        </Card>
        <div class="stack" aria-live="polite">
          {imported.map((skill) => (
            <Card
              key={skill.name}
              title={
                <>
                  Imported <a href={linkTo('skills', skill.name)}>{skill.label}</a>
                </>
              }
              actions={<Badges skill={skill} />}
            >
              {skill.code.length > 0 ? (
                <Notice tone="warn" title="It contains code">
                  Read it before you enable it or run it: {skill.code.join(', ')}
                </Notice>
              ) : (
                <p class="muted">It is only text.</p>
              )}
            </Card>
          ))}
        </div>
      </div>
    </Page>
  );
}
