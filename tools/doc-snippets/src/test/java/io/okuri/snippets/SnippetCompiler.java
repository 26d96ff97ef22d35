package io.okuri.snippets;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;

import com.sun.source.util.JavacTask;
import java.io.IOException;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import javax.tools.Diagnostic;
import javax.tools.DiagnosticCollector;
import javax.tools.JavaCompiler;
import javax.tools.JavaFileManager;
import javax.tools.JavaFileObject;
import javax.tools.SimpleJavaFileObject;
import javax.tools.ToolProvider;

/** Compiles snippets one by one, as statements or else as members of a class. */
final class SnippetCompiler implements AutoCloseable {
  static final Path CONTEXT = Path.of("src/test/resources/Context.java.txt");

  private static final Pattern IMPORT = Pattern.compile("(?m)^import .*?;");
  private static final List<String> OPTIONS =
      List.of("-proc:none", "-classpath", System.getProperty("java.class.path"));

  /** All that comes before a snippet is on one line, which so stands for its opening fence. */
  private static final String STATEMENTS =
      "%s abstract class Snippet extends Context { void run() throws Exception {\n%s}}";

  private static final String MEMBERS = "%s abstract class Snippet extends Context {\n%s}";

  private final JavaCompiler javac = ToolProvider.getSystemJavaCompiler();
  private final JavaFileManager files = javac.getStandardFileManager(null, Locale.ROOT, UTF_8);
  private final String context;

  SnippetCompiler() throws IOException {
    context = Files.readString(CONTEXT);
  }

  /** What is wrong with a snippet, each with its page and line. */
  List<String> errors(Snippet snippet) throws IOException {
    JavaFileObject source = wrap(STATEMENTS, snippet);
    if (!parses(source) && parses(wrap(MEMBERS, snippet))) {
      source = wrap(MEMBERS, snippet);
    }
    DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
    task(found, source, source("Context", context)).analyze();
    return errorsIn(found).stream().map(error -> describe(error, snippet)).toList();
  }

  @Override
  public void close() throws IOException {
    files.close();
  }

  private JavaFileObject wrap(String template, Snippet snippet) {
    String imports =
        IMPORT
            .matcher(context + snippet.code())
            .results()
            .map(MatchResult::group)
            .collect(joining());
    return source(
        "Snippet", template.formatted(imports, IMPORT.matcher(snippet.code()).replaceAll("")));
  }

  private boolean parses(JavaFileObject source) throws IOException {
    DiagnosticCollector<JavaFileObject> found = new DiagnosticCollector<>();
    task(found, source).parse();
    return errorsIn(found).isEmpty();
  }

  private JavacTask task(DiagnosticCollector<JavaFileObject> found, JavaFileObject... sources) {
    return (JavacTask) javac.getTask(null, files, found, OPTIONS, null, List.of(sources));
  }

  private static List<Diagnostic<? extends JavaFileObject>> errorsIn(
      DiagnosticCollector<JavaFileObject> found) {
    return found.getDiagnostics().stream()
        .filter(d -> d.getKind() == Diagnostic.Kind.ERROR)
        .toList();
  }

  private static String describe(Diagnostic<? extends JavaFileObject> error, Snippet snippet) {
    String where =
        error.getSource() != null && error.getSource().getName().endsWith("Snippet.java")
            ? snippet.page() + ":" + (snippet.fence() + error.getLineNumber() - 1)
            : CONTEXT + ":" + error.getLineNumber();
    return where + ": " + error.getMessage(Locale.ROOT);
  }

  private static JavaFileObject source(String name, String code) {
    return new SimpleJavaFileObject(
        URI.create("string:///" + name + ".java"), JavaFileObject.Kind.SOURCE) {
      @Override
      public CharSequence getCharContent(boolean ignoreEncodingErrors) {
        return code;
      }
    };
  }
}
