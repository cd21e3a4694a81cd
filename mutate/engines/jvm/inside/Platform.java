package deadload;

import java.util.List;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.engine.support.descriptor.MethodSource;
import org.junit.platform.launcher.*;
import org.junit.platform.launcher.core.*;

/** JUnit 5 and later, and whatever else runs on the JUnit Platform. */
public class Platform implements Host.Framework {
  private ClassLoader loader;
  private Launcher launcher;

  @Override
  public void run(Class<?> tests, List<String> keys, Host host) {
    if (loader != tests.getClassLoader()) {
      loader = tests.getClassLoader();
      launcher = LauncherFactory.create();
    }
    LauncherDiscoveryRequestBuilder request = LauncherDiscoveryRequestBuilder.request();
    if (keys.isEmpty()) {
      request.selectors(DiscoverySelectors.selectClass(tests));
    }
    for (String key : keys) {
      request.selectors(DiscoverySelectors.selectUniqueId(key));
    }
    launcher.execute(
        request.build(),
        new TestExecutionListener() {
          @Override
          public void executionStarted(TestIdentifier test) {
            if (test.isTest()) {
              host.started(name(tests, test));
            }
          }

          @Override
          public void executionFinished(TestIdentifier test, TestExecutionResult result) {
            host.credit(test.isTest() ? test.getUniqueId() : null);
            if (result.getStatus() == TestExecutionResult.Status.FAILED) {
              host.failed(name(tests, test), test.getUniqueId());
            } else if (test.isTest() && result.getStatus() != TestExecutionResult.Status.ABORTED) {
              host.passed();
            }
          }
        });
  }

  private static String name(Class<?> tests, TestIdentifier test) {
    Object source = test.getSource().orElse(null);
    return source instanceof MethodSource
        ? ((MethodSource) source).getClassName() + "::" + test.getLegacyReportingName().replace("()", "")
        : tests.getName();
  }
}
