package io.okuri.spring;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.okuri.RetryLaterException;
import io.okuri.spring.test.AutoConfigureOkuri;
import io.okuri.spring.test.OkuriTester;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.autoconfigure.OverrideAutoConfiguration;
import org.springframework.boot.test.context.SpringBootTest;

/** The test support, as an application's own test would use it. */
@SpringBootTest(
    webEnvironment = SpringBootTest.WebEnvironment.NONE,
    classes = {Applications.Base.class, TesterTest.Steps.class},
    properties = {
      Applications.NO_DATABASE,
      "okuri.store=s3://never-opened",
      "okuri.peers=127.0.0.1:0",
      "okuri.queues.a.worker.enabled=true"
    })
@AutoConfigureOkuri
@OverrideAutoConfiguration(enabled = false) // As a slice does.
class TesterTest {
  static class Steps {
    final List<String> done = new CopyOnWriteArrayList<>();
    @Autowired OkuriTemplate okuri;

    @OkuriWorker(queue = "b")
    void first(String text) {
      okuri.send("a", text);
    }

    @OkuriWorker(queue = "a")
    void second(String text) {
      switch (text) {
        case "bad" -> throw new IllegalStateException("it is bad");
        case "later" -> throw new RetryLaterException(Duration.ofHours(1));
        default -> done.add(text);
      }
    }

    @OkuriWorker(queue = "numbers")
    void count(int number) {}
  }

  @Autowired OkuriTemplate okuri;
  @Autowired OkuriTester jobs;
  @Autowired Steps steps;

  @BeforeEach
  void forgetOtherTests() {
    jobs.purge();
    steps.done.clear();
  }

  @Test
  void itRunsWhatIsDueAndWhatThatSends() {
    okuri.send("b", "now");
    okuri.send("a", "later");
    okuri.send("a", "soon", message -> message.withDelay(Duration.ofMinutes(5)));
    assertThat(steps.done).isEmpty();

    assertThat(jobs.runDue()).isEqualTo(3);
    assertThat(steps.done).containsExactly("now");

    jobs.advance(Duration.ofMinutes(5));
    jobs.runDue();
    assertThat(steps.done).containsExactly("now", "soon");
  }

  @Test
  void aFailureFailsTheTestUnlessItIsAllowed() {
    okuri.send("a", "bad");
    assertThatThrownBy(jobs::runDue)
        .isInstanceOf(AssertionError.class)
        .hasRootCauseMessage("it is bad");

    jobs.advance(Duration.ofMinutes(1));
    assertThat(jobs.runDueAllowingFailures())
        .singleElement()
        .isInstanceOf(IllegalStateException.class);

    okuri.send("numbers", "seven");
    assertThatThrownBy(jobs::runDue).hasMessageContaining("cannot read the payload");
  }
}
