/** What Java's probes call. It is appended to a file, so it has no imports, and fits Java 7. */
final class Probe {
  private static final java.lang.String TRACE = "@TRACE@";
  private static final byte CALLERS_PER_TEST = 3;
  /** Every copy of this class, in every process, maps the same file. */
  private static final java.nio.ByteBuffer DUE = map();

  static void hit(int number) {
    if (DUE.get(number) > 0) report(number);
  }

  /** Says that the tests of a class are under way. Their code may be that of a superclass. */
  static void enter(java.lang.Class<?> declaring, java.lang.Class<?> running) {
    java.lang.String name = running.getName();
    java.lang.System.setProperty("deadload." + declaring.getName(), "");
    if (name.equals(java.lang.System.setProperty("deadload.running", name))) return;
    java.lang.Object process = java.lang.System.identityHashCode(java.lang.Runtime.getRuntime());
    write("switch\t" + name + "\t" + process + " " + java.lang.Thread.currentThread().getName());
    for (int number = 0; number < DUE.limit(); number++) DUE.put(number, CALLERS_PER_TEST);
  }

  /** What no test class has called, such as a framework's start, may serve all of them. */
  private static void report(int number) {
    DUE.put(number, (byte) (DUE.get(number) - 1));
    java.lang.StackTraceElement[] frames = new java.lang.Throwable().getStackTrace();
    java.lang.StringBuilder callers = new java.lang.StringBuilder();
    java.lang.String scope = "";
    for (int depth = 3; depth < frames.length && scope.isEmpty(); depth++) {
      java.lang.String name = frames[depth].getClassName(), outer = name.split("\\$")[0];
      if (depth < 12 && !name.startsWith("java.") && !name.startsWith("jdk.")) {
        callers.append('\t').append(name.substring(0, name.lastIndexOf('.') + 1).replace('.', '/'));
        callers.append(frames[depth].getFileName()).append(':').append(frames[depth].getLineNumber());
      }
      if (java.lang.System.getProperty("deadload." + outer) != null) scope = "*";
      else if (frames[depth].getMethodName().equals("<clinit>")) break;
    }
    write("call\t" + number + "\t" + scope + callers);
  }

  private static void write(java.lang.String line) {
    try (java.io.OutputStream log = new java.io.FileOutputStream(TRACE + "/log", true)) {
      log.write((line + "\n").getBytes("UTF-8"));
    } catch (java.io.IOException error) {
      throw new java.lang.IllegalStateException(error);
    }
  }

  private static java.nio.ByteBuffer map() {
    boolean interrupted = java.lang.Thread.interrupted(); // It would close the channel.
    try (java.io.RandomAccessFile file = new java.io.RandomAccessFile(TRACE + "/due", "rw")) {
      return file.getChannel().map(java.nio.channels.FileChannel.MapMode.READ_WRITE, 0, file.length());
    } catch (java.io.IOException error) {
      throw new java.lang.IllegalStateException(error);
    } finally {
      if (interrupted) java.lang.Thread.currentThread().interrupt();
    }
  }
}
