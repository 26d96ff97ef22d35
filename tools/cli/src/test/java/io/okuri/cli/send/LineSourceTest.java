package io.okuri.cli.send;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16BE;
import static java.nio.charset.StandardCharsets.UTF_16LE;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.Message;
import io.okuri.cli.FaultyStreams;
import java.io.ByteArrayInputStream;
import java.io.InputStream;
import java.nio.charset.Charset;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

final class LineSourceTest {
  private static final MessageDefaults PLAIN =
      new MessageDefaults(Message.of(""), /* fifo= */ false, /* hasFormat2= */ true);

  private static final List<String> BODIES = List.of("a", "  café\t", "送り📦");
  private static final String BOM = "\uFEFF";

  /** A way in which people save a file. */
  enum Saved {
    CLEAN(text -> text, UTF_8),
    WITH_BOM(text -> BOM + text, UTF_8),
    CRLF(text -> text.replace("\n", "\r\n"), UTF_8),
    CRLF_CONVERTED_TWICE(text -> text.replace("\n", "\r\r\n"), UTF_8),
    POWERSHELL(text -> BOM + text.replace("\n", "\r\n"), UTF_16LE),
    UTF_16_BIG_ENDIAN(text -> BOM + text, UTF_16BE),
    BLANK_LINES(text -> "\n" + text.replace("\n", "\n\n \t\r\n"), UTF_8),
    NO_FINAL_NEWLINE(text -> text.substring(0, text.length() - 1), UTF_8),
    CONCATENATED(text -> BOM + text.replace("\n", "\n" + BOM), UTF_8);

    @SuppressWarnings("ImmutableEnumChecker") // The lambdas have no state.
    private final Function<String, String> edit;

    private final Charset charset;

    Saved(Function<String, String> edit, Charset charset) {
      this.edit = edit;
      this.charset = charset;
    }

    byte[] bytes(Stream<String> lines) {
      return edit.apply(lines.collect(Collectors.joining("\n", "", "\n"))).getBytes(charset);
    }
  }

  @ParameterizedTest
  @EnumSource
  void linesMeanTheSameHoweverTheyWereSavedOrArrive(Saved saved) {
    byte[] bytes = saved.bytes(BODIES.stream());

    assertThat(bodies(plain(new ByteArrayInputStream(bytes)))).isEqualTo(BODIES);
    assertThat(bodies(plain(FaultyStreams.trickling(bytes)))).isEqualTo(BODIES);
  }

  @ParameterizedTest
  @EnumSource
  void jsonLinesMeanTheSameHoweverTheyWereSaved(Saved saved) {
    byte[] bytes =
        saved.bytes(BODIES.stream().map(b -> "{\"body\":\"" + b.replace("\t", "\\t") + "\"}"));

    assertThat(bodies(json(new ByteArrayInputStream(bytes)))).isEqualTo(BODIES);
  }

  @Test
  void aCarriageReturnEndsALineOnlyInTextWithNoLineFeeds() {
    assertThat(bodies(plain(utf8("a\rb\r")))).containsExactly("a", "b");
    assertThat(bodies(plain(utf8("a\rb\nc\n")))).containsExactly("a\rb", "c");
  }

  @Test
  void emptyInputHasNoMessages() {
    assertThat(bodies(plain(utf8("")))).isEmpty();
    assertThat(bodies(json(utf8(BOM)))).isEmpty();
  }

  @Test
  void aBadByteIsBlamedOnItsOwnLineAndCanBeSkipped() {
    byte[] bytes = ("a\n".repeat(50_000) + "café\nb\n").getBytes(ISO_8859_1);

    assertThatThrownBy(() -> bodies(plain(new ByteArrayInputStream(bytes))))
        .hasMessageStartingWith("line 50001: not UTF-8 text");
    assertThat(
            bodies(
                new LineSource(
                    new ByteArrayInputStream(bytes), 50_002, new PlainLineFormat(PLAIN))))
        .containsExactly("b");
  }

  @Test
  void utf16WithNoMarkIsRefusedAndNotSentAsGibberish() {
    assertThatThrownBy(() -> plain(new ByteArrayInputStream("a\n".getBytes(UTF_16LE))).next())
        .hasMessageContaining("line 1: not UTF-8 text");
  }

  @Test
  void theLimitIsOnTheBodysBytes() {
    String largest = "x".repeat(Message.MAX_BODY_BYTES);

    assertThat(plain(utf8(largest + "\r\n")).next().orElseThrow().body().length)
        .isEqualTo(Message.MAX_BODY_BYTES);
    assertThatThrownBy(() -> plain(utf8("é" + largest.substring(1))).next())
        .hasMessageContainingAll("line 1", "16 MiB");
  }

  @Test
  void anEndlessLineIsRefusedWithoutReadingItAll() {
    assertThatThrownBy(() -> bodies(plain(FaultyStreams.endless("a\n", 'x'))))
        .hasMessageContainingAll("line 2", "16 MiB");
    assertThatThrownBy(() -> bodies(json(FaultyStreams.endless("\n{\"body\":\"", 'x'))))
        .hasMessageContainingAll("line 2", "16 MiB");
  }

  @Test
  void theNamesOfNullFieldsDoNotPileUp() {
    String nulls =
        IntStream.range(0, 2000).mapToObj("\"f%d\":null,"::formatted).collect(Collectors.joining());

    assertThatThrownBy(() -> bodies(json(utf8("{" + nulls + "\"body\":\"a\"}"))))
        .hasMessageContainingAll("line 1", "too many fields");
  }

  @Test
  void fieldsThatAskForNothingAreAccepted() {
    String line =
        """
        {"id":"x","attempt":3,"sentAt":"x","receipt":"x","body":null,"bodyBase64":"YQ==",\
        "attributes":null,"group":null,"dedupKey":"","delay":null}
        """;

    assertThat(bodies(json(utf8(line)))).containsExactly("a");
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      textBlock =
          """
          hunter2                                     | bad JSON at column
          {"body":hunter2}                            | bad JSON at column
          {"body":"hunter2"                           | bad JSON at column
          ["hunter2"]                                 | not a JSON object
          {"body":"a"} {"body":"hunter2"}             | more follows the object
          {}                                          | has no "body"
          {"body":{"password":"hunter2"}}             | "body" must be a string
          {"body":"a","body":"hunter2"}               | "body" is given twice
          {"body":"hunter2","bodyBase64":"YQ=="}      | Keep one
          {"bodyBase64":"hunter2!"}                   | is not Base64
          {"body":"hunter2\\ud800"}                   | unpaired surrogate
          {"Body":"hunter2"}                          | unknown field "Body"
          {"body":"a","attributes":["hunter2"]}       | must be an object of strings
          {"body":"a","attributes":{"n":1}}           | "n" must be a string
          {"body":"a","group":"hunter2"}              | the queue is not FIFO
          {"body":"a","dedupKey":1.5}                 | "dedupKey" must be a string
          {"body":"a","delay":"hunter2"}              | "delay" must be a number of seconds
          {"body":"a","delay":{"hunter2":1}}          | "delay" must be a number of seconds
          {"body":"a","delay":-1}                     | must not be negative
          {"body":"a","delay":1e999}                  | the delay must be from
          """)
  void aBadObjectIsExplainedWithoutRepeatingItsValues(String line, String problem) {
    assertThatThrownBy(() -> bodies(json(utf8("\r\n" + line + "\n{\"body\":\"b\"}"))))
        .hasMessageStartingWith("line 2: ")
        .hasMessageContaining(problem)
        .hasMessageNotContaining("hunter2");
  }

  private static InputStream utf8(String text) {
    return new ByteArrayInputStream(text.getBytes(UTF_8));
  }

  private static MessageSource plain(InputStream in) {
    return new LineSource(in, 1, new PlainLineFormat(PLAIN));
  }

  private static MessageSource json(InputStream in) {
    return new LineSource(in, 1, new JsonLineFormat(PLAIN));
  }

  private static List<String> bodies(MessageSource source) {
    return Stream.generate(source::next)
        .takeWhile(Optional::isPresent)
        .map(message -> message.orElseThrow().text())
        .toList();
  }
}
