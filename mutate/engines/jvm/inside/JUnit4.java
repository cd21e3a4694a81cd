package deadload;

import java.util.*;
import org.junit.runner.*;
import org.junit.runner.manipulation.Filter;
import org.junit.runner.notification.*;

/** JUnit 4, which also runs the tests of JUnit 3. */
public class JUnit4 implements Host.Framework {
  @Override
  public void run(Class<?> tests, List<String> keys, Host host) {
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
            host.credit(test.getDisplayName());
            if (passing) {
              host.passed();
            }
          }
        });
    Request request = Request.aClass(tests);
    core.run(keys.isEmpty() ? request : request.filterWith(new Named(keys)));
  }

  private static class Named extends Filter {
    private final Set<String> names;

    Named(List<String> names) {
      this.names = new HashSet<String>(names);
    }

    @Override
    public boolean shouldRun(Description test) {
      for (Description inner : test.getChildren()) {
        if (shouldRun(inner)) {
          return true;
        }
      }
      return names.contains(test.getDisplayName());
    }

    @Override
    public String describe() {
      return "some tests";
    }
  }

  private static String name(Description test) {
    return test.getClassName() + (test.getMethodName() == null ? "" : "::" + test.getMethodName());
  }
}
