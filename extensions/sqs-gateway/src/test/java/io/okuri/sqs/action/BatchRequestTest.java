package io.okuri.sqs.action;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.concurrent.CompletableFuture.completedFuture;
import static java.util.concurrent.CompletableFuture.failedFuture;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.sqs.protocol.ErrorTranslator;
import io.okuri.sqs.protocol.Json;
import io.okuri.sqs.protocol.SqsError;
import io.okuri.sqs.protocol.SqsErrorException;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class BatchRequestTest {
  private final BatchRequest batch =
      new BatchRequest(Json.parse("{\"Entries\":[{\"Id\":\"a\"},{\"Id\":\"b\"}]}".getBytes(UTF_8)));

  @ParameterizedTest
  @CsvSource({
    "INVALID_PARAMETER, THROTTLED",
    "THROTTLED, UNAVAILABLE",
    "UNAVAILABLE, INTERNAL_FAILURE"
  })
  void withNoSuccessItFailsWholeWithTheGravestErrorSoThatSdksRetry(
      SqsError lesser, SqsError graver) {
    assertThatThrownBy(() -> reply(failing(lesser), failing(graver)))
        .cause()
        .isInstanceOfSatisfying(
            SqsErrorException.class, e -> assertThat(e.error()).isEqualTo(graver));
  }

  @Test
  void entriesFailAloneIfOneSucceededOrTheyAreAtFault() {
    assertThat(reply(completedFuture(Map.of()), failing(SqsError.UNAVAILABLE)))
        .contains("ServiceUnavailable", "\"SenderFault\":false");
    assertThat(reply(failing(SqsError.INVALID_CONTENTS), failing(SqsError.INVALID_PARAMETER)))
        .contains("\"SenderFault\":true")
        .doesNotContain("Successful");
  }

  private String reply(
      CompletableFuture<Map<String, Object>> first, CompletableFuture<Map<String, Object>> second) {
    return Json.text(batch.reply(List.of(first, second), new ErrorTranslator()).join());
  }

  private static CompletableFuture<Map<String, Object>> failing(SqsError error) {
    return failedFuture(error.because("It failed."));
  }
}
