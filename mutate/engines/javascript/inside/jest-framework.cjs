// Wraps jest-circus, to tell the trial which test runs and to skip those that it does not want.

function testsOf(block) {
  return block.children.flatMap((child) => (child.type === 'test' ? child : testsOf(child)));
}

function framework(globalConfig, config, environment, ...rest) {
  const { server, trial } = framework;
  const own = environment.handleTestEvent?.bind(environment);
  let indexes;
  environment.handleTestEvent = (event, state) => {
    const { name, test } = event;
    if (name === 'run_start') {
      indexes = new Map(testsOf(state.rootDescribeBlock).map((each, index) => [each, index]));
    } else if (name === 'test_start') {
      if (trial.wants(indexes.get(test))) trial.begin(indexes.get(test));
      else test.mode = 'skip';
    } else if (name === 'test_done') {
      trial.end(indexes.get(test), test.errors.length > 0);
    }
    const handled = own?.(event, state);
    return name === 'run_start' ? Promise.resolve(handled).then(() => server.afterLoading()) : handled;
  };
  const circus = require(config.deadloadFramework);
  return (circus.default ?? circus)(globalConfig, config, environment, ...rest);
}

module.exports = framework;
