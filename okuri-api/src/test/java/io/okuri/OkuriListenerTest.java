package io.okuri;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

final class OkuriListenerTest {
  @Test
  void aPairPassesOnEveryKindOfEvent() {
    assertThat(Stream.of(OkuriListener.class.getMethods()).map(method -> method.getName()))
        .filteredOn(name -> name.startsWith("on"))
        .isSubsetOf(
            Stream.of(ListenerPair.class.getDeclaredMethods()).map(m -> m.getName()).toList());
  }

  @Test
  void theSecondHearsThoughTheFirstThrows() {
    List<Boolean> heard = new ArrayList<>();
    OkuriListener failing =
        new OkuriListener() {
          @Override
          public void onCommit(QueueName queue, boolean won) {
            heard.add(won);
            throw new IllegalStateException();
          }
        };

    assertThatThrownBy(() -> failing.andThen(failing).onCommit(new QueueName("q"), true))
        .isInstanceOf(IllegalStateException.class);
    assertThat(heard).containsExactly(true, true);
  }
}
