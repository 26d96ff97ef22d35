package io.okuri.console.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;

class MessageContentsTest {
  private final MessageContents contents = new MessageContents(false);

  @Test
  void jsonIsIndentedWithItsNumbersAsWritten() {
    assertThat(shown("{\"a\":[1.10,12345678901234567890]}").text().lines())
        .containsExactly("{", "  \"a\": [", "    1.10,", "    12345678901234567890", "  ]", "}");
  }

  @Test
  void whatIsNearlyJsonIsShownAsItIs() {
    for (String text : new String[] {"{\"a\":", "{} {}", "17", "[".repeat(5000), " "}) {
      assertThat(shown(text).kind()).startsWith("Text");
      assertThat(shown(text).text()).isEqualTo(text);
    }
  }

  @Test
  void bytesThatAreNotTextAreHexAndALongTextIsCut() {
    assertThat(contents.of(new byte[] {'a', -1}).text()).isEqualTo("61 ff");
    assertThat(contents.of(new byte[1 << 20]).text()).hasLineCount(32);
    assertThat(shown("送".repeat(100_000)).kind()).startsWith("Text");
    assertThat(shown("送".repeat(100_000)).cut()).isTrue();
  }

  private MessageContents.Shown shown(String text) {
    return contents.of(text.getBytes(UTF_8));
  }
}
