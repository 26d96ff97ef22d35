package io.okuri.snippets;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestInstance;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

@TestInstance(TestInstance.Lifecycle.PER_CLASS)
class SnippetsTest {
  private static final Path ROOT = Path.of("../..");

  private final SnippetCompiler compiler;

  SnippetsTest() throws IOException {
    compiler = new SnippetCompiler();
  }

  @AfterAll
  void close() throws IOException {
    compiler.close();
  }

  static List<Snippet> published() throws IOException {
    List<Snippet> snippets = new ArrayList<>();
    try (Stream<Path> docs = Files.walk(ROOT.resolve("docs"))) {
      for (Path page :
          Stream.concat(Stream.of(ROOT.resolve("README.md")), docs.sorted()).toList()) {
        if (page.toString().endsWith(".md")) {
          snippets.addAll(Snippet.in(ROOT.relativize(page).toString(), Files.readString(page)));
        }
      }
    }
    return snippets;
  }

  @ParameterizedTest
  @MethodSource("published")
  void everySnippetCompiles(Snippet snippet) throws IOException {
    assertThat(compiler.errors(snippet))
        .as("errors, given the names in tools/doc-snippets/%s", SnippetCompiler.CONTEXT)
        .isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "invoices.post(Message.of(json));",
        "invoices.send(json);",
        "invoices.send(Message.of(json))",
        "int unset; unset++;",
        "public class Partial implements StoreProvider {}",
        "void method() { Thread.sleep(1); }"
      })
  void aMistakeIsFoundAtItsLine(String code) throws IOException {
    String page = "# Title\n\n```java\nimport java.io.File;\n" + code + "\n```\n";

    assertThat(compiler.errors(Snippet.in("page.md", page).get(0)))
        .isNotEmpty()
        .allMatch(error -> error.startsWith("page.md:5: "));
  }

  @Test
  void aSnippetMayBringItsOwnImports() throws IOException {
    assertThat(
            compiler.errors(new Snippet("page.md", 1, "import java.io.File;\nnew File(json);\n")))
        .isEmpty();
  }

  @Test
  void blocksAreFoundInListsAndOnlyIfTheyAreJava() {
    String page =
        """
        - An item

          ~~~Java title
          one();
          ~~~

        ```javascript
        two();
        ```
        """;

    assertThat(Snippet.in("page.md", page)).containsExactly(new Snippet("page.md", 3, "one();\n"));
  }
}
