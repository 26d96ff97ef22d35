package io.okuri;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import java.nio.ByteBuffer;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;

final class MessageTest {
  @Test
  void eachWithKeepsTheRestAndADelayAndARunAtReplaceEachOther() {
    Message message =
        Message.of("x")
            .withGroup("g")
            .withDedupKey("k")
            .withDelay(Duration.ZERO)
            .withRunAt(Instant.EPOCH)
            .withAttribute("a", "b");

    assertThat(message.group()).contains("g");
    assertThat(message.dedupKey()).contains("k");
    assertThat(message.runAt()).contains(Instant.EPOCH);
    assertThat(message.delay()).isEmpty();
    assertThatThrownBy(() -> message.withGroup("")).hasMessageContaining("the group");
    assertThatThrownBy(() -> message.withDedupKey("k".repeat(257))).hasMessageContaining("256");
  }

  private static final Message EMPTY = Message.of("");

  @Test
  void textIsUtf8() {
    assertThat(Message.of("送り📦").bodyBuffer()).isEqualTo(ByteBuffer.wrap("送り📦".getBytes(UTF_8)));
  }

  @Test
  void nobodyCanChangeABody() {
    byte[] bytes = {1, 2};
    Message message = Message.of(bytes);

    bytes[0] = 9;
    message.bodyBuffer().get();
    message.body()[1] = 9;

    assertThat(message.bodyBuffer()).isEqualTo(ByteBuffer.wrap(new byte[] {1, 2}));
    assertThat(message.bodyBuffer().isReadOnly()).isTrue();
  }

  @Test
  void aBodyHasFromNoBytesToSixteenMebibytes() {
    assertThat(EMPTY.bodyBuffer().remaining()).isZero();
    assertThat(Message.of(new byte[16 << 20]).bodyBuffer().remaining()).isEqualTo(16 << 20);
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Message.of(new byte[(16 << 20) + 1]))
        .withMessageContainingAll("16777217 bytes", "16 MiB");
  }

  @Test
  void theLimitOnTextCountsBytesAndNotCharacters() {
    assertThatIllegalArgumentException().isThrownBy(() -> Message.of("é".repeat((8 << 20) + 1)));
  }

  @Test
  void halfASurrogatePairIsRefusedAndNotReplaced() {
    for (String text : List.of("a\ud83d", "\udce6a", "\ud83da", "\udce6\ud83d")) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> Message.of(text))
          .withMessageContaining("unpaired surrogate");
      assertThatIllegalArgumentException().isThrownBy(() -> EMPTY.withAttribute(text, "value"));
      assertThatIllegalArgumentException().isThrownBy(() -> EMPTY.withAttribute("name", text));
    }
  }

  @Test
  void attributesAreSortedAndReplacedInACopy() {
    Message first = EMPTY.withAttribute("b", "old");

    Message second = first.withAttributes(Map.of("b", "new", "a", ""));

    assertThat(first.attributes()).containsExactly(entry("b", "old"));
    assertThat(second.attributes())
        .containsExactly(entry("a", ""), entry("b", "new"))
        .isUnmodifiable();
  }

  @Test
  void aMessageHasAtMost128Attributes() {
    Map<String, String> attributes = new HashMap<>();
    for (int i = 0; i < 128; i++) {
      attributes.put("name" + i, "value");
    }
    Message full = EMPTY.withAttributes(attributes);

    assertThat(full.withAttribute("name0", "replaced").attributes()).hasSize(128);
    assertThatIllegalArgumentException().isThrownBy(() -> full.withAttribute("another", "value"));
  }

  @Test
  void anAttributesNameHas1To256Bytes() {
    String longest = "é".repeat(128);

    assertThat(EMPTY.withAttribute(longest, "").attributes()).containsKey(longest);
    assertThatIllegalArgumentException().isThrownBy(() -> EMPTY.withAttribute(longest + "a", ""));
    assertThatIllegalArgumentException().isThrownBy(() -> EMPTY.withAttribute("", ""));
  }

  @Test
  void namesAndValuesTogetherHaveAtMost64Kibibytes() {
    Message full = EMPTY.withAttribute("a", "v".repeat((64 << 10) - 1));

    assertThatIllegalArgumentException()
        .isThrownBy(() -> full.withAttribute("b", ""))
        .withMessage("the attributes have 65537 bytes, over the limit of 64 KiB");
  }

  @Test
  void printingShowsNoContent() {
    assertThat(Message.of("secret").withAttribute("token", "secret"))
        .hasToString("Message[6 bytes, 1 attributes]");
  }
}
