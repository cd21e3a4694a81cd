package deadload;

import org.junit.runner.*;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.*;

/** JUnit 4, which also runs the tests of JUnit 3. */
public class JUnit4 implements Host.Framework {
  @Override
  public void run(Class<?> tests, String key, Host host) {
    JUnitCore core = new JUnitCore();
    core.addListener(
        new RunListener() {
          private boolean passing;

          @Override
          public void testStarted(Description test) {
            passing = true;
            host.started(name(test));
          }

          @Override
          public void testFailure(Failure failure) {
            passing = false;
            Description test = failure.getDescription();
            host.failed(name(test), test.getMethodName() == null ? null : test.getDisplayName());
          }

          @Override
          public void testAssumptionFailure(Failure failure) {
            passing = false;
          }

          @Override
          public void testFinished(Description test) {
            if (passing) {
              host.passed();
            }
          }
        });
    Request request = Request.aClass(tests);
    if (key != null) {
      request = request.filterWith(Filter.matchMethodDescription(Description.createSuiteDescription(key)));
    }
    core.run(request);
  }

  private static String name(Description test) {
    return test.getClassName() + (test.getMethodName() == null ? "" : "::" + test.getMethodName());
  }
}
