package io.okuri.examples.documents;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.spring.test.AutoConfigureOkuri;
import io.okuri.spring.test.OkuriTester;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest(properties = "documents.time-a-page=0ms")
@AutoConfigureOkuri
class DocumentsTest {
  @Autowired DocumentController documents;
  @Autowired OkuriTester jobs;

  @Test
  void aDocumentIsAnalysed() {
    Document letter = new Document("Letter", List.of("Dear all,", "thank you all"));
    UUID id = documents.submit(letter, "acme").getBody().get("id");

    jobs.runDue();

    assertThat(documents.status(id, 0).join().getBody().analysis())
        .isEqualTo(new Analysis("Letter", 5));
  }

  @Test
  void theReportRunsEachNight() {
    assertThat(jobs.runDue()).isZero();

    jobs.advance(Duration.ofDays(1));

    assertThat(jobs.runDue()).isEqualTo(1);
  }
}
