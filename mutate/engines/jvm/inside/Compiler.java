import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import javax.tools.*;

/**
 * A resident javac. A request is its options, "--" and files, with tabs between them. A refusal has
 * the line of each error.
 */
public class Compiler {
  public static void main(String[] pipes) throws IOException {
    BufferedReader requests =
        new BufferedReader(
            new InputStreamReader(new FileInputStream(pipes[0]), StandardCharsets.UTF_8));
    PrintStream replies = new PrintStream(new FileOutputStream(pipes[1]), true, "UTF-8");
    JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
    // A file manager keeps its jars open, which is most of the gain, and remembers its options.
    Map<List<String>, StandardJavaFileManager> managers = new HashMap<>();
    for (String line; (line = requests.readLine()) != null; ) {
      List<String> words = Arrays.asList(line.split("\t"));
      List<String> options = words.subList(0, words.indexOf("--"));
      StandardJavaFileManager files =
          managers.computeIfAbsent(options, key -> javac.getStandardFileManager(null, null, null));
      Iterable<? extends JavaFileObject> sources =
          files.getJavaFileObjectsFromStrings(words.subList(options.size() + 1, words.size()));
      StringBuilder refusal = new StringBuilder("done\trefused");
      DiagnosticListener<JavaFileObject> listener =
          found -> {
            if (found.getKind() == Diagnostic.Kind.ERROR) {
              refusal.append('\t').append(found.getLineNumber());
            }
          };
      boolean built = javac.getTask(new StringWriter(), files, listener, options, null, sources).call();
      replies.println(built ? "done\tbuilt" : refusal);
    }
  }
}
