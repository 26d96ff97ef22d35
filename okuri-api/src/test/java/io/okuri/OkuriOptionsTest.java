package io.okuri;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatNullPointerException;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.time.Duration;
import java.time.Instant;
import java.time.InstantSource;
import java.util.concurrent.Executor;
import org.junit.jupiter.api.Test;

final class OkuriOptionsTest {
  private static final OkuriOptions DEFAULTS = OkuriOptions.defaults();
  private static final ClassLoader OWN_LOADER = Okuri.class.getClassLoader();

  @Test
  void theDefaultsAreAsDocumented() {
    assertThat(DEFAULTS.linger()).hasMillis(100);
    assertThat(DEFAULTS.timeout()).hasSeconds(30);
    assertThat(DEFAULTS.sendBufferBytes()).isEqualTo(32 << 20);
    assertThat(DEFAULTS.blockWhenFull()).isTrue();
    assertThat(DEFAULTS.storeExecutor()).isEmpty();
  }

  @Test
  void eachSettingSurvivesLaterOnesAndLeavesTheOriginalAlone() {
    InstantSource clock = InstantSource.fixed(Instant.EPOCH);
    OkuriListener listener = new OkuriListener() {};
    ClassLoader loader = ClassLoader.getPlatformClassLoader();
    Executor executor = task -> {};

    OkuriOptions options =
        DEFAULTS
            .withLinger(Duration.ZERO)
            .withTimeout(Duration.ofSeconds(1))
            .withSendBufferBytes(1024)
            .withBlockWhenFull(false)
            .withClock(clock)
            .withListener(listener)
            .withClassLoader(loader)
            .withStoreExecutor(executor);
    OkuriOptions later = options.withLinger(Duration.ofSeconds(2));

    assertThat(options.linger()).isZero();
    assertThat(later)
        .returns(Duration.ofSeconds(2), OkuriOptions::linger)
        .returns(Duration.ofSeconds(1), OkuriOptions::timeout)
        .returns(1024L, OkuriOptions::sendBufferBytes)
        .returns(false, OkuriOptions::blockWhenFull)
        .returns(clock, OkuriOptions::clock)
        .returns(listener, OkuriOptions::listener)
        .returns(loader, OkuriOptions::classLoader);
    assertThat(later.storeExecutor()).containsSame(executor);
  }

  @Test
  void aBadValueIsRefusedAtOnceWithItsRange() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> DEFAULTS.withLinger(Duration.ofMillis(-1)))
        .withMessage("the linger must be from 0s to 1m");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> DEFAULTS.withTimeout(Duration.ZERO))
        .withMessage("the timeout must be from 1ms to 1d");
    assertThatIllegalArgumentException()
        .isThrownBy(() -> DEFAULTS.withSendBufferBytes(1023))
        .withMessageContaining("from 1024");
    assertThatNullPointerException().isThrownBy(() -> DEFAULTS.withClock(null));
  }

  @Test
  void theContextLoaderIsUsedOnlyIfItSeesThisCopyOfOkuri() throws IOException {
    URL[] api = {Okuri.class.getProtectionDomain().getCodeSource().getLocation()};
    ClassLoader blind = ClassLoader.getPlatformClassLoader();
    try (URLClassLoader child = new URLClassLoader(new URL[0], OWN_LOADER);
        URLClassLoader otherCopy = new URLClassLoader(api, blind)) {
      assertThat(defaultLoaderUnder(child)).isSameAs(child);
      assertThat(defaultLoaderUnder(otherCopy)).isSameAs(OWN_LOADER);
      assertThat(defaultLoaderUnder(blind)).isSameAs(OWN_LOADER);
      assertThat(defaultLoaderUnder(null)).isSameAs(OWN_LOADER);
    }
  }

  private static ClassLoader defaultLoaderUnder(ClassLoader context) {
    Thread thread = Thread.currentThread();
    ClassLoader original = thread.getContextClassLoader();
    thread.setContextClassLoader(context);
    try {
      return DEFAULTS.classLoader();
    } finally {
      thread.setContextClassLoader(original);
    }
  }
}
