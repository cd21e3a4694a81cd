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
 * classes. A request is a list of groups. A group is a test class, followed by the keys of some
 * of its tests unless all are to run.
 *
 * <p>The running class and test go to a file beside the second pipe. They matter only if the JVM is
 * slow to reply, and a line in the pipe would wake the reader for each test.
 */
public class Host {
  /** Runs the tests of a class: all, or those with keys that it gave to {@link #started}. */
  public interface Framework {
    void run(Class<?> tests, List<String> keys, Host host);
  }

  private final PrintStream replies;
  private final RandomAccessFile running;
  private final Framework framework;
  private final URL[] folders;
  private String group, failedTest, failedKey;
  private int passed;
  private boolean[] probes;
  private final StringBuilder reached = new StringBuilder();

  private Host(String replies, Framework framework, URL[] folders) throws IOException {
    this.replies =
        new PrintStream(new BufferedOutputStream(new FileOutputStream(replies)), false, "UTF-8");
    this.running = new RandomAccessFile(replies + ".running", "rw");
    this.framework = framework;
    this.folders = folders;
  }

  public static void main(String[] arguments) throws Exception {
    BufferedReader requests =
        new BufferedReader(
            new InputStreamReader(new FileInputStream(arguments[0]), StandardCharsets.UTF_8));
    Framework framework = (Framework) Class.forName(arguments[2]).getConstructor().newInstance();
    System.getProperties().load(new FileInputStream(arguments[3]));
    URL[] folders = new URL[arguments.length - 4];
    for (int i = 0; i < folders.length; i++) {
      folders[i] = new File(arguments[i + 4]).toURI().toURL();
    }
    Host host = new Host(arguments[1], framework, folders);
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
    announce(group + "\t" + oneWord(test));
    credit(null);
  }

  private synchronized void announce(String line) {
    try {
      running.seek(0);
      running.write((line + "\n").getBytes(StandardCharsets.UTF_8));
    } catch (IOException error) {
      throw new UncheckedIOException(error);
    }
  }

  /** Reports the probes that were hit since the last report. With no key, no one test hit them. */
  public synchronized void credit(String key) {
    if (probes != null) {
      reached.append('\t').append(sendable(key)).append('\t');
      for (int i = 0; i < probes.length; i++) {
        if (probes[i]) {
          probes[i] = false;
          reached.append(i).append(' ');
        }
      }
    }
  }

  private static String sendable(String key) {
    return key == null || !key.equals(oneWord(key)) ? "" : key;
  }

  private static String oneWord(String text) {
    return text.replace('\t', ' ').replace('\r', ' ').replace('\n', ' ').replace('\037', ' ');
  }

  public synchronized void passed() {
    passed++;
  }

  public synchronized void failed(String test, String key) {
    if (failedTest == null) {
      failedTest = oneWord(test);
      failedKey = sendable(key);
    }
  }

  private void serve(String request) throws Exception {
    Properties properties = (Properties) System.getProperties().clone();
    Locale locale = Locale.getDefault();
    TimeZone zone = TimeZone.getDefault();
    Set<Thread> threads = threads();
    InputStream in = System.in;
    System.setOut(new PrintStream(new Nowhere()));
    System.setErr(new PrintStream(new Nowhere()));
    try (Loader loader = new Loader(folders)) {
      Thread.currentThread().setContextClassLoader(loader);
      boolean probed = loader.findResource("deadload/Probe.class") != null;
      probes = probed ? (boolean[]) loader.loadClass("deadload.Probe").getField("HIT").get(null) : null;
      reached.setLength(0);
      run(loader, request);
      credit(null);
      replies.println("reached" + reached);
      replies.println("loaded\t" + String.join("\t", loader.loaded));
    }
    Thread.interrupted();
    System.setIn(in);
    System.setProperties(properties);
    Locale.setDefault(locale);
    TimeZone.setDefault(zone);
    boolean leakedThread = false;
    for (Thread thread : threads()) {
      leakedThread |= !threads.contains(thread) && thread.getState() == Thread.State.RUNNABLE;
    }
    replies.println("done\t" + passed + (leakedThread ? "\tleaked-thread" : ""));
    replies.flush();
  }

  private static Set<Thread> threads() {
    ThreadGroup root = Thread.currentThread().getThreadGroup();
    while (root.getParent() != null) {
      root = root.getParent();
    }
    Thread[] all = new Thread[2 * root.activeCount() + 16];
    return new HashSet<Thread>(Arrays.asList(all).subList(0, root.enumerate(all)));
  }

  /** Like Surefire, it reports a failure once the group has ended. */
  private void run(Loader loader, String request) throws ClassNotFoundException {
    passed = 0;
    failedTest = null;
    for (String each : request.split("\t")) {
      List<String> words = Arrays.asList(each.split("\037"));
      group = words.get(0);
      announce("");
      framework.run(loader.loadClass(group), words.subList(1, words.size()), this);
      if (failedTest != null) {
        replies.println("failed\t" + failedTest + "\t" + group + "\t" + failedKey);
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
