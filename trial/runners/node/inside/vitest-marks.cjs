// Follows the task that a Vitest worker is running. A setup file calls it before each test file.
const mark = require('./marks.cjs');

const namesOf = (task) => (task && !task.filepath ? [...namesOf(task.suite), task.name] : []);
const isConcurrent = (task) => Boolean(task && (task.concurrent || isConcurrent(task.suite)));

module.exports = (worker) => {
  const { config, filepath } = worker;
  const pools = Object.values(config.poolOptions ?? {});
  const sharesModules = [config, ...pools].some((each) => each?.isolate === false);
  let { current } = worker;
  let open;
  mark('group', sharesModules ? '' : filepath);
  Object.defineProperty(worker, 'current', {
    configurable: true,
    enumerable: true,
    get: () => current,
    set(task) {
      current = task;
      if (open) mark('close', filepath, open);
      open = task?.type === 'test' && !isConcurrent(task) ? namesOf(task) : undefined;
      if (open) mark('open', filepath, open);
    },
  });
};
