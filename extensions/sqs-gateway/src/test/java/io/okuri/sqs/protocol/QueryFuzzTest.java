package io.okuri.sqs.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import java.net.URLEncoder;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.SplittableRandom;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import org.eclipse.jetty.io.Content;
import org.junit.jupiter.api.Test;
import org.w3c.dom.Document;

/**
 * Seeded. Whatever comes, the parser gives fields or one of SQS's errors, and the XML stays XML.
 */
class QueryFuzzTest {
  private static final int CASES = Integer.getInteger("fuzz.cases", 5_000);
  private static final List<String> PARTS =
      List.of(
          "Attribute",
          "Attributes",
          "AttributeName",
          "MessageAttribute",
          "SendMessageBatchRequestEntry",
          "Tag",
          "Name",
          "Key",
          "Value",
          "DelaySeconds",
          "Action",
          "0",
          "1",
          "01",
          "2",
          "5001",
          "999999999999",
          "-1",
          "");
  private static final int[] CHARACTERS =
      "ab <>&\"'%+=]\r\n\t\u0085\u2028é送📦\uFFFD".codePoints().toArray();

  private final SplittableRandom random = new SplittableRandom(Long.getLong("fuzz.seed", 1));

  @Test
  void aDamagedFormIsParsedOrRefused() {
    int refused = 0;
    for (int i = 0; i < CASES; i++) {
      byte[] form = damaged(form());
      try {
        QueryParser.parse(Form.decode(form, Map.of()));
      } catch (SqsErrorException e) {
        assertThat(e.error().status()).isEqualTo(400);
        refused++;
      } catch (RuntimeException e) {
        throw new AssertionError(new String(form, UTF_8), e);
      }
    }
    assertThat(refused).isBetween(CASES / 10, CASES * 9 / 10);
  }

  @Test
  void anyTextSurvivesTheWayInAndTheWayOut() throws Exception {
    DocumentBuilder xml = DocumentBuilderFactory.newDefaultInstance().newDocumentBuilder();
    for (int i = 0; i < CASES; i++) {
      String key = text();
      String value = text();
      String form =
          "Tag.1.Key="
              + URLEncoder.encode(key, UTF_8)
              + "&Tag.1.Value="
              + URLEncoder.encode(value, UTF_8);

      Map<String, String> tags =
          QueryParser.parse(Form.decode(form.getBytes(UTF_8), Map.of())).textMap("Tags");
      Document reply =
          xml.parse(
              Content.Source.asInputStream(
                  XmlReply.of("ListQueueTags", Map.of("Tags", tags), "id").toSource()));

      assertThat(reply.getElementsByTagName("Key").item(0).getTextContent()).isEqualTo(key);
      assertThat(reply.getElementsByTagName("Value").item(0).getTextContent()).isEqualTo(value);
    }
  }

  private byte[] form() {
    return Stream.generate(
            () -> name() + "=" + URLEncoder.encode(random.nextBoolean() ? part() : text(), UTF_8))
        .limit(random.nextInt(1, 4))
        .collect(Collectors.joining("&"))
        .getBytes(UTF_8);
  }

  private String name() {
    return Stream.generate(this::part)
        .limit(random.nextInt(1, random.nextBoolean() ? 3 : 11))
        .collect(Collectors.joining("."));
  }

  private String part() {
    return PARTS.get(random.nextInt(PARTS.size()));
  }

  private String text() {
    int[] text =
        random.ints(random.nextInt(12), 0, CHARACTERS.length).map(i -> CHARACTERS[i]).toArray();
    return new String(text, 0, text.length);
  }

  private byte[] damaged(byte[] form) {
    return switch (random.nextInt(3)) {
      case 0 -> Arrays.copyOf(form, random.nextInt(form.length));
      case 1 ->
          ByteBuffer.wrap(form)
              .put(random.nextInt(form.length), (byte) random.nextInt(256))
              .array();
      default -> form;
    };
  }
}
