import { expect, test } from 'vitest';
import { expectError, expectResult, logged, ran, waitFor } from '../support/workflows.js';
import { onBothEngines } from './engines.js';

const say = (output: string) => `cat <<END\n${output}\nEND\n`;
const WHERE = '${PWD##*/} ${RAYMOND_TASK_FOLDER##*/}';

onBothEngines((engine) => {
  const run = (files) => engine.sandbox(files).ray(['w']);

  test('an input lasts one step, and a return restores scope, directory and task folder', async () => {
    const exit = await run({
      'w/START.sh': say('<call return="BACK" input="one">SUB</call>'),
      'w/SUB.sh': say('<reset cd="sub" task="new" input="$RAYMOND_INPUT">MOVED</reset>'),
      'w/MOVED.sh': say(`<result>$RAYMOND_INPUT ${WHERE}</result>`),
      'w/BACK.sh': `echo "$RAYMOND_INPUT" > back\n${say('<goto>END</goto>')}`,
      'w/END.sh': say(`<result>$(cat back); \${RAYMOND_INPUT-unset} ${WHERE}</result>`),
      'sub/.keep': '',
    });
    expectResult(exit, 'one sub main_task1; unset project main');
  });

  test('workers get their ids, directories and task folders as the tags say', async () => {
    const exit = await run({
      'w/START.sh': say('<reset cd="sub">FORK</reset>'),
      'w/FORK.sh': say(
        '<fork>ANALYZE</fork><fork cd="deep" task="inherit">ANALYZE</fork><fork-workflow>../helper</fork-workflow><join>END</join>',
      ),
      'w/ANALYZE.sh': say(`<result>${WHERE}</result>`),
      'w/END.sh': say('<result>$RAYMOND_INPUT</result>'),
      'helper/START.sh': say(`<result>${WHERE}</result>`),
      'sub/deep/.keep': '',
    });
    expect(exit.json).toEqual([
      { agent_id: 'main_analyz1', result: 'project main_analyz1' },
      { agent_id: 'main_analyz2', result: 'deep main' },
      { agent_id: 'main_helper3', result: 'sub main_helper3' },
    ]);
  });

  test("workers run at the same time, keep their attributes, and outlive main, whose result is the run's", async () => {
    const box = engine.sandbox({
      'w/START.sh': say('<fork next="END" me="a" other="b">W</fork><fork next="END" me="b" other="a">W</fork>'),
      'w/W.sh': `touch $me\n${waitFor('$other')}${say('<reset>LATER</reset>')}`,
      'w/LATER.sh': logged('$me', '<result>worker</result>'),
      'w/END.sh': say('<result>main</result>'),
    });
    expectResult(await box.ray(['w']), 'main');
    expect(ran(box).sort()).toEqual(['a', 'b']);
  });

  test('a second join waits only for the workers not yet joined', async () => {
    const exit = await run({
      'w/START.sh': say('<fork input="1">W</fork><join>AGAIN</join>'),
      'w/AGAIN.sh': say('<fork input="2">W</fork><join>NONE</join>'),
      'w/NONE.sh': `echo "$RAYMOND_INPUT" > second\n${say('<join>END</join>')}`,
      'w/W.sh': say('<result>$RAYMOND_INPUT</result>'),
      'w/END.sh': say('<result>[$(cat second),$RAYMOND_INPUT]</result>'),
    });
    expect(exit.json).toEqual([[{ agent_id: 'main_w2', result: '2' }], []]);
  });

  test('reset-workflow empties the stack, and fills variables into its input', async () => {
    const exit = await run({
      'w/START.sh': say('<call return="NEVER">LEAVE</call>'),
      'w/LEAVE.sh': say('<reset-workflow input="{{agent_id}} {{unset}}">..\\\\other\\\\THERE</reset-workflow>'),
      'w/NEVER.sh': 'exit 1',
      'other/THERE.sh': say('<result>$RAYMOND_INPUT in ${RAYMOND_SCOPE_DIR##*/}</result>'),
    });
    expectResult(exit, 'main {{unset}} in other');
  });

  test("a failed child's caller never sees a result", async () => {
    const box = engine.sandbox({
      'w/START.sh': say('<function-workflow return="END">../child</function-workflow>'),
      'w/END.sh': logged('end', '<result></result>'),
      'child/START.sh': 'echo "<result>ok</result>"; exit 3',
    });
    expectError(await box.ray(['w']), 'exited with code 3');
    expect(ran(box)).toEqual([]);
  });

  test('a parent and the workflow that it calls each join their own workers', async () => {
    const worker = 'echo "<result>$name</result>"';
    const box = engine.sandbox({
      'w/START.sh': `echo '<fork name="a">W</fork><fork name="b">W</fork><goto>CALL</goto>'`,
      'w/CALL.sh': `echo '<call-workflow return="JOIN">child</call-workflow>'`,
      'w/JOIN.sh': 'echo "$RAYMOND_INPUT" > child; echo "<join>END</join>"',
      'w/END.sh': '"$RAYMOND_BIN" emit result "$RAYMOND_INPUT"',
      'w/W.sh': worker,
      'w/child/START.sh': `echo '<fork name="c">W</fork><join>END</join>'`,
      'w/child/END.sh': '"$RAYMOND_BIN" emit result "$RAYMOND_INPUT"',
      'w/child/W.sh': worker,
    });
    const results = (text) => JSON.parse(text).map(({ result }) => result);
    expect(results((await box.ray(['w'])).stdout)).toEqual(['a', 'b']);
    expect(results(box.read('child'))).toEqual(['c']);
  });
});
