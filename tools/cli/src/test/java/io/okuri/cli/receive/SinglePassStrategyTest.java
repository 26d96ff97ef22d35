package io.okuri.cli.receive;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Delivery;
import io.okuri.MessageQueue;
import io.okuri.Receipt;
import io.okuri.ReceiveOptions;
import io.okuri.cli.console.CallerEnvironment;
import java.io.InputStream;
import java.lang.reflect.Proxy;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.UUID;
import java.util.function.Function;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

final class SinglePassStrategyTest {
  private static final int BATCH = ReceiveOptions.MAX_MESSAGES;

  private int batchNumber;

  @Test
  void aLongBacklogOfRetriesIsNotAllRememberedAndThePassStillEnds() {
    MessageQueue queue =
        fake(MessageQueue.class, method -> method.equals("receive") ? batch() : List.of());
    CallerEnvironment caller =
        new CallerEnvironment(
            InputStream.nullInputStream(),
            System.out,
            System.err,
            Map.of(),
            Path.of("/"),
            /* terminal= */ false);
    SinglePassStrategy claims =
        new SinglePassStrategy(
            queue, ReceiveOptions.upTo(1).withVisibility(Duration.ofHours(1)), caller);

    for (batchNumber = 0; batchNumber < 40; batchNumber++) {
      assertThat(claims.next(BATCH).size()).isEqualTo(BATCH);
    }
    assertThat(claims.remembered()).isLessThan(251_000);

    batchNumber = 39;
    assertThat(claims.next(BATCH).size()).isLessThan(BATCH);
    batchNumber = 40;
    assertThat(claims.next(BATCH)).isEmpty();
  }

  private List<Delivery> batch() {
    return IntStream.range(0, BATCH).mapToObj(i -> retried(new UUID(batchNumber, i))).toList();
  }

  private static Delivery retried(UUID id) {
    return fake(
        Delivery.class,
        method ->
            switch (method) {
              case "id" -> id;
              case "attempt" -> 2;
              case "group" -> Optional.empty();
              case "sequence" -> OptionalLong.empty();
              case "receipt" -> new Receipt("r");
              default -> throw new AssertionError(method);
            });
  }

  private static <T> T fake(Class<T> type, Function<String, Object> answers) {
    return type.cast(
        Proxy.newProxyInstance(
            type.getClassLoader(),
            new Class<?>[] {type},
            (self, method, args) -> answers.apply(method.getName())));
  }
}
