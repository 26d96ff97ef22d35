package io.okuri.spi;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.stream.Collectors.joining;
import static org.assertj.core.api.Assertions.assertThat;

import com.sun.management.ThreadMXBean;
import java.lang.management.ManagementFactory;
import java.net.URLEncoder;
import java.util.List;
import java.util.Optional;
import java.util.SplittableRandom;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.Timeout;

/** Any text gives a URL or a clear error, and neither shows an option's value. */
@Timeout(value = 30, unit = TimeUnit.MINUTES, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
class StoreUrlFuzzTest {
  private static final int CASES = Integer.getInteger("fuzz.cases", 5000);
  private static final String SECRET = "hunter2";
  private static final List<String> PIECES =
      List.of(
          "s3",
          "FILE",
          ":",
          "//",
          "/",
          "..",
          ".",
          "?",
          "&",
          "=",
          "%",
          "%2",
          "%2F",
          "%00",
          "%FF",
          "%-1",
          "+",
          "@",
          "#",
          " ",
          "\n",
          "\u2028",
          "\uD800",
          "é",
          "📦",
          "\\",
          "[",
          "b",
          "a=",
          "a=true",
          "a=9999999999d",
          "a=http://",
          "a=http://h:99999",
          "0");
  private static final List<String> STARTS =
      List.of("", "s3://b/", "s3://b/p?", "file:", "s3://b/p?a=http://h");

  @Test
  void anyTextGivesAUrlOrAClearError() {
    int accepted = 0;
    for (int seed = 0; seed < CASES; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      String text = STARTS.get(random.nextInt(STARTS.size())) + pieces(random, PIECES);
      accepted += use(text).isPresent() ? 1 : 0;
      if (text.startsWith("s3://b/p?")) {
        String withSecret = "s3://b/p?key=" + SECRET + text.substring("s3://b/p?".length());
        assertThat(use(withSecret).map(StoreUrl::toString).orElse("")).doesNotContain(SECRET);
      }
    }
    assertThat(accepted).isBetween(CASES / 10, CASES - CASES / 10);
  }

  @Test
  void whatIsEscapedIsReadBack() {
    List<String> plain = List.of("a", "%", "+", " ", "?", "&", "=", "#", "é", "📦", ":", "@", "\\");
    for (int seed = 0; seed < CASES; seed++) {
      SplittableRandom random = new SplittableRandom(seed);
      String part = "p" + pieces(random, plain);
      String value = "v" + pieces(random, plain);

      StoreUrl url = StoreUrl.parse("s3://b/" + escaped(part) + "?name=" + escaped(value));

      assertThat(url.prefix()).isEqualTo(part + "/");
      assertThat(url.option("name")).contains(value);
    }
  }

  @Test
  void aHugeUrlTakesMemoryInProportionAndNoDeepStack() {
    ThreadMXBean threads = (ThreadMXBean) ManagementFactory.getThreadMXBean();
    for (String start : STARTS) {
      for (String piece : PIECES) {
        String text = start + piece.repeat(20_000);
        long before = threads.getCurrentThreadAllocatedBytes();
        use(text);
        assertThat(threads.getCurrentThreadAllocatedBytes() - before)
            .as(start + piece)
            .isLessThan((16 << 20) + 512L * text.length());
      }
    }
  }

  /** Parses a URL and asks everything of it. */
  private static Optional<StoreUrl> use(String text) {
    Optional<StoreUrl> parsed = attempt(text, () -> StoreUrl.parse(text));
    parsed.ifPresent(
        url -> {
          Stream.<Supplier<Object>>of(url::bucket, url::prefix, url::path)
              .forEach(part -> attempt(text, part));
          for (String name : url.optionNames()) {
            attempt(text, () -> url.booleanOption(name));
            attempt(text, () -> url.durationOption(name));
            attempt(text, () -> url.httpOption(name));
          }
        });
    return parsed;
  }

  private static <T> Optional<T> attempt(String text, Supplier<T> step) {
    try {
      return Optional.of(step.get());
    } catch (RuntimeException e) {
      assertThat(e)
          .as("for %.100s", text)
          .isExactlyInstanceOf(IllegalArgumentException.class)
          .hasMessageStartingWith("bad store URL: ")
          .hasMessageNotContaining(SECRET)
          .hasNoCause();
      return Optional.empty();
    }
  }

  private static String pieces(SplittableRandom random, List<String> choices) {
    return random
        .ints(random.nextInt(6), 0, choices.size())
        .mapToObj(choices::get)
        .collect(joining());
  }

  private static String escaped(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
