package io.okuri.sqs;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Message;
import io.okuri.QueueOptions;
import io.okuri.sqs.protocol.Protocol;
import java.io.IOException;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What only the Query protocol has. */
class QueryProtocolTest extends GatewayTestBase {
  private static final String PATH = "/000000000000/jobs";
  private static final String SEND = "Action=SendMessage&MessageBody=";

  private record Bad(String what, String form, String code) {}

  private String url;

  @Override
  Protocol protocol() {
    return Protocol.QUERY;
  }

  @BeforeEach
  void createQueue() {
    url = create("jobs");
  }

  @Test
  void anActionComesByGetOrPostAtTheRootOrAtItsQueue() throws IOException {
    create("other");
    get("/?" + SEND + "a&QueueUrl=" + url);
    get(PATH + "?" + SEND + "b+%26%20c");
    post("/", SEND + "d&QueueUrl=" + url);
    post(PATH + "/", SEND + "e");
    post(PATH + "?Action=SendMessage", "MessageBody=f");
    post("/000000000000/other", SEND + "g&QueueUrl=" + url);

    assertThat(receiveBodies(url)).containsExactly("a", "b & c", "d", "e", "f", "g");
  }

  @Test
  void repliesHaveAmazonsShapeAndAreNotCached() throws IOException {
    RawConnection.Answer empty = get(PATH + "?Action=ReceiveMessage");
    RawConnection.Answer refusal = get("/?Action=%3CMade%3EUp");

    assertThat(empty.headers())
        .containsEntry("content-type", "text/xml")
        .containsEntry("cache-control", "no-store");
    assertThat(empty.body())
        .endsWith(
            """
            <ReceiveMessageResponse xmlns="http://queue.amazonaws.com/doc/2012-11-05/">\
            <ReceiveMessageResult></ReceiveMessageResult>\
            <ResponseMetadata><RequestId>%s</RequestId></ResponseMetadata></ReceiveMessageResponse>"""
                .formatted(empty.headers().get("x-amzn-requestid")));
    assertThat(get(PATH + "?Action=PurgeQueue").body()).doesNotContain("Result");
    assertThat(refusal.status()).isEqualTo(400);
    assertThat(refusal.body())
        .contains("<Error><Type>Sender</Type><Code>InvalidAction</Code>", "&lt;Made&gt;Up");
  }

  @ParameterizedTest
  @CsvSource({
    "SetQueueAttributes&Attribute.Name=DelaySeconds&Attribute.Value=7, GetQueueAttributes&AttributeName=All, <Value>7<",
    "TagQueue&Tag.Key=a&Tag.Value=b, ListQueueTags, <Tag><Key>a</Key><Value>b</Value></Tag>",
    "TagQueue&Tags.1.Key=a, ListQueueTags, <Tag><Key>a</Key><Value></Value></Tag>",
    "SendMessage&MessageBody=x&MessageAttribute=, ReceiveMessage&AttributeNames=, <Body>x<",
    "SendMessage&MessageBody=x, ReceiveMessage&MessageSystemAttributeName.1=All, SentTimestamp"
  })
  void theSpellingsOfHandWrittenClientsWork(String change, String read, String expected)
      throws IOException {
    assertThat(post(PATH, "Action=" + change).status()).isEqualTo(200);
    assertThat(post(PATH, "Action=" + read).body()).contains(expected);
  }

  @Test
  void entriesGoInOrderOfTheirNumbers() throws IOException {
    post(
        PATH,
        IntStream.of(10, 2, 1)
            .mapToObj(
                i ->
                    "&E.%d.Id=e%<d&E.%<d.MessageBody=%<d"
                        .formatted(i)
                        .replace("E.", "SendMessageBatchRequestEntry."))
            .collect(Collectors.joining("", "Action=SendMessageBatch", "")));

    assertThat(receiveBodies(url)).containsExactly("1", "2", "10");
  }

  @Test
  void whatXmlCannotHoldStillComes() {
    java.queue("jobs").admin().configure(QueueOptions.none().withTag("bell\7", "\0"));
    java.queue("jobs").send(Message.of("\uFFFF").withAttribute("a\1", "\2").withTenant("\3"));

    var message = receiveOne(url);

    assertThat(message.body()).isEqualTo("77+/");
    assertThat(message.messageAttributes().get("a\uFFFD").binaryValue().asUtf8String())
        .isEqualTo("\2");
    assertThat(sqs.listQueueTags(r -> r.queueUrl(url)).tags())
        .isEqualTo(Map.of("bell\uFFFD", "\uFFFD"));
  }

  @Test
  void aBadFormGetsSqsErrorAndHarmsNeitherTheQueueNorTheConnection() throws IOException {
    String start = SEND + "private";
    String many = IntStream.range(0, 100_000).mapToObj(i -> "&p" + i).collect(Collectors.joining());
    RawConnection connection = closing(new RawConnection(gateway.uri()));
    for (Bad bad :
        List.of(
            new Bad("empty", "", "MissingAction"),
            new Bad("JSON", "{\"MessageBody\":\"private\"}", "MissingAction"),
            new Bad("no body", "Action=SendMessage", "MissingParameter"),
            new Bad("cut short", start + "%4", "MalformedInput"),
            new Bad("no escape", start + "%zz", "MalformedInput"),
            new Bad("not UTF-8", start + "%E9", "MalformedInput"),
            new Bad("half a character", start + "%ED%A0%BD", "MalformedInput"),
            new Bad("repeated name", start + "&MessageBody=y", "MalformedInput"),
            new Bad("huge index", start + "&Entry.999999999.Id=a", "MalformedInput"),
            new Bad("one index twice", start + "&TagKey.1=a&TagKey.01=b", "MalformedInput"),
            new Bad("text and members", start + "&MessageBody.x=y", "MalformedInput"),
            new Bad("deep", start + "&a" + ".a".repeat(1_000), "MalformedInput"),
            new Bad("wide", start + many, "MalformedInput"),
            new Bad("long name", start + "&" + "n".repeat(100_000), "MalformedInput"),
            new Bad(
                "long number",
                start + "&DelaySeconds=" + "9".repeat(100_000),
                "InvalidParameterValue"),
            new Bad("fraction", start + "&DelaySeconds=1.5", "InvalidParameterValue"),
            new Bad("past an int", start + "&DelaySeconds=4294967297", "InvalidParameterValue"),
            new Bad(
                "nameless",
                start + "&MessageAttribute.1.Value.DataType=String",
                "MissingParameter"),
            new Bad("control", start + "%00", "InvalidMessageContents"),
            new Bad("oversized", start + "x".repeat(8 << 20), "RequestEntityTooLargeException"))) {
      RawConnection.Answer answer = connection.postForm(PATH, bad.form()).read();

      assertThat(answer.body())
          .as(bad.what())
          .contains("<Code>" + bad.code() + "</Code>")
          .doesNotContain("private");
    }
    assertThat(receive(url)).isEmpty();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {"Sec-Fetch-Site: none", "Sec-Fetch-Site: cross-site", "User-Agent: Mozilla/5.0"})
  void withNoKeysALinkCannotDeleteAQueue(String header) throws IOException {
    assertThat(RawConnection.get(gateway.uri(), PATH + "?Action=DeleteQueue", header).code())
        .isEqualTo("AccessDenied");
    assertThat(java.queues()).hasSize(1);
  }

  @Test
  void onlyGetAndPostAct() throws IOException {
    assertThat(
            closing(new RawConnection(gateway.uri()))
                .start("PUT " + PATH + "?Action=DeleteQueue")
                .read()
                .status())
        .isEqualTo(404);
    assertThat(get("/health?Action=DeleteQueue&QueueUrl=jobs").body()).isEqualTo("ok\n");
    assertThat(java.queues()).hasSize(1);
  }

  private RawConnection.Answer get(String path) throws IOException {
    return RawConnection.get(gateway.uri(), path);
  }

  private RawConnection.Answer post(String path, String form) throws IOException {
    return closing(new RawConnection(gateway.uri())).postForm(path, form).read();
  }
}
