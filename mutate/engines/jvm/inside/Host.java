package deadload;

import java.io.*;
import java.net.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.ConcurrentHashMap;

/**
 * A resident JVM. Each request loads the project's classes anew, so no static field outlives it.
 *
 * <p>Arguments: the two pipes, the framework, a file of system properties, and the folders of
 * classes. A request names test classes, or is "only", a class and the key of one test.
 */
public class Host {
  /** Runs the tests of a class: all, or the one with a key that it gave to {@link #failed}. */
  public interface Framework {
    void run(Class<?> tests, String key, Host host);
  }

  private final PrintStream replies;
  private final Framework framework;
  private final URL[] folders;
  private String failedTest, failedKey;
  private int passed;

  private Host(PrintStream replies, Framework framework, URL[] folders) {
    this.replies = replies;
    this.framework = framework;
    this.folders = folders;
  }

  public static void main(String[] arguments) throws Exception {
    BufferedReader requests =
        new BufferedReader(
            new InputStreamReader(new FileInputStream(arguments[0]), StandardCharsets.UTF_8));
    PrintStream replies = new PrintStream(new FileOutputStream(arguments[1]), true, "UTF-8");
    Framework framework = (Framework) Class.forName(arguments[2]).getConstructor().newInstance();
    System.getProperties().loadFromXML(new FileInputStream(arguments[3]));
    URL[] folders = new URL[arguments.length - 4];
    for (int i = 0; i < folders.length; i++) {
      folders[i] = new File(arguments[i + 4]).toURI().toURL();
    }
    Host host = new Host(replies, framework, folders);
    try {
      for (String line; (line = requests.readLine()) != null; ) {
        host.serve(line);
      }
    } catch (Throwable error) {
      error.printStackTrace();
    }
    Runtime.getRuntime().halt(1);
  }

  public void started(String test) {
    replies.println("started\t" + test.replaceAll("[\t\r\n]", " "));
  }

  public synchronized void passed() {
    passed++;
  }

  public synchronized void failed(String test, String key) {
    if (failedTest == null) {
      failedTest = test.replaceAll("[\t\r\n]", " ");
      failedKey = key == null || key.matches("(?s).*[\t\r\n].*") ? null : key;
    }
  }

  private void serve(String request) throws Exception {
    Properties properties = (Properties) System.getProperties().clone();
    Locale locale = Locale.getDefault();
    TimeZone zone = TimeZone.getDefault();
    Set<Thread> threads = Thread.getAllStackTraces().keySet();
    InputStream in = System.in;
    System.setOut(new PrintStream(new Nowhere()));
    System.setErr(new PrintStream(new Nowhere()));
    try (Loader loader = new Loader(folders)) {
      Thread.currentThread().setContextClassLoader(loader);
      run(loader, request);
      replies.println("loaded\t" + String.join("\t", loader.loaded));
    }
    Thread.interrupted();
    System.setIn(in);
    System.setProperties(properties);
    Locale.setDefault(locale);
    TimeZone.setDefault(zone);
    boolean leakedThread = false;
    for (Thread thread : Thread.getAllStackTraces().keySet()) {
      leakedThread |= !threads.contains(thread) && thread.getState() == Thread.State.RUNNABLE;
    }
    replies.println("done\t" + passed + (leakedThread ? "\tleaked-thread" : ""));
  }

  /** Like Surefire, it reports a failure once the class has ended, here with how to repeat it. */
  private void run(Loader loader, String request) throws ClassNotFoundException {
    String[] words = request.split("\t");
    boolean only = words[0].equals("only");
    passed = 0;
    failedTest = null;
    for (String name : only ? new String[] {words[1]} : words) {
      framework.run(loader.loadClass(name), only ? words[2] : null, this);
      if (failedTest != null) {
        String again = failedKey == null ? name : "only\t" + name + "\t" + failedKey;
        replies.println("failed\t" + failedTest + "\t" + again);
        return;
      }
    }
  }

  private static class Loader extends URLClassLoader {
    final Set<String> loaded = ConcurrentHashMap.newKeySet();

    Loader(URL[] folders) {
      super(folders, ClassLoader.getSystemClassLoader());
    }

    /** The project's classes come before the jars, as they do on Maven's class path. */
    @Override
    protected synchronized Class<?> loadClass(String name, boolean resolve)
        throws ClassNotFoundException {
      Class<?> known = findLoadedClass(name);
      if (known != null) {
        return known;
      }
      if (name.startsWith("java.") || findResource(name.replace('.', '/') + ".class") == null) {
        return getParent().loadClass(name);
      }
      loaded.add(name);
      return findClass(name);
    }

    @Override
    public URL getResource(String name) {
      URL own = findResource(name);
      return own == null ? super.getResource(name) : own;
    }
  }

  private static class Nowhere extends OutputStream {
    @Override
    public void write(int ignored) {}

    @Override
    public void write(byte[] ignored, int start, int length) {}
  }
}
