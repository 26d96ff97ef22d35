package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.StreamReadConstraints;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;

/** What a run of the tool printed, and how it ended. */
public record RunResult(int exit, String out, String err) {
  private static final JsonFactory JSON =
      new JsonFactoryBuilder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(Integer.MAX_VALUE).build())
          .build();

  /** Asserts success with nothing on standard error. */
  public RunResult ok() {
    assertThat(err).isEmpty();
    assertThat(exit).isZero();
    return this;
  }

  /** Asserts an exit code, and one line of error with all these parts. */
  RunResult failed(int code, String... parts) {
    assertThat(err).startsWith("okuri: ").hasLineCount(1).contains(parts);
    assertThat(exit).as(err).isEqualTo(code);
    return this;
  }

  List<String> lines() {
    return out.lines().toList();
  }

  /** One top-level field of each line of JSON. */
  public List<String> field(String name) {
    return out.lines().map(line -> field(line, name)).toList();
  }

  static String field(String line, String name) {
    try (JsonParser json = JSON.createParser(line)) {
      json.nextToken();
      while (json.nextFieldName() != null) {
        json.nextToken();
        if (json.currentName().equals(name)) {
          return json.getText();
        }
        json.skipChildren();
      }
      throw new AssertionError("a line has no " + name);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }
}
