package io.okuri.conformance;

import io.okuri.spi.KeyPage;
import io.okuri.spi.ReadResult;
import io.okuri.spi.StoredObject;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** Naming, deleting and listing keys. */
final class KeyRules {
  private static final int MAX_KEY_LENGTH = 512;

  /** More than the 1,000 that most stores put in a page, or take in one delete. */
  private static final int MANY = 1_050;

  /** How many keys are written, in turn, until a listing has a second page. Azure's hold 5,000. */
  private static final List<Integer> PAGING_STEPS = List.of(MANY, 2 * MANY, 5 * MANY);

  private KeyRules() {}

  static void oddKeys(RuleContext context) {
    List<String> keys =
        List.of(
            "-",
            "_",
            "0",
            "a..b",
            "a.b/c-d/e_f",
            "con/NUL.txt",
            "x.gz",
            "x",
            "Jobs/a",
            "jobs/a",
            "jobs/A",
            "y".repeat(100),
            "d/".repeat(20) + "deep",
            longest(MAX_KEY_LENGTH - context.prefixLength()));
    List<StoredObject> written = keys.stream().map(context.client(0)::create).toList();
    for (int i = 0; i < keys.size(); i++) {
      context.expect(keys.get(i), "a read", written.get(i), context.client(1).read(keys.get(i)));
    }
    expectKeys(context, "", keys, context.client(1).keys(""));
    context.client(1).delete(keys);
    expectKeys(context, "", List.of(), context.client(0).keys(""));
  }

  static void deletes(RuleContext context) {
    List<String> doomed = numbered(MANY);
    // Those at the edges of the batches that stores commonly take.
    List<String> present =
        Stream.of(0, 99, 100, 255, 256, 999, 1_000, MANY - 1).map(doomed::get).toList();
    List<String> bystanders = List.of(doomed.get(0) + "0", "keys/1", "other/1000");
    context.threads().forEach(present, context.client(0)::create);
    context.threads().forEach(bystanders, context.client(0)::create);

    context.client(1).delete(List.of());
    context.client(1).delete(List.of("never/written"));
    context.client(1).delete(doomed);

    for (String key : present) {
      context.expect(
          key, "a read after the delete", new ReadResult.Absent(), context.client(0).read(key));
    }
    for (String key : bystanders) {
      if (!(context.client(0).read(key) instanceof StoredObject)) {
        throw context.violation(key + " to stay, since no delete named it", "absent");
      }
    }
  }

  static void listing(RuleContext context) {
    List<String> keys =
        List.of("a/1", "a/b/2", "a/b/c/3", "a-b/4", "a.b/5", "ab/6", "A/7", "a_b/8", "top");
    RetryingClient reader = context.client(1);
    expectKeys(context, "", List.of(), reader.keys(""));
    keys.forEach(context.client(0)::create);
    for (String prefix : List.of("", "a/", "a/b/", "A/", "to/", "none/at/all/")) {
      List<String> under = keys.stream().filter(key -> key.startsWith(prefix)).toList();
      expectKeys(context, prefix, under, reader.keys(prefix));
    }
    expectKeys(
        context,
        "a_b/",
        ", since '_' is no wildcard, as it is in SQL's LIKE",
        List.of("a_b/8"),
        reader.keys("a_b/"));
    expectKeys(
        context,
        "a.b/",
        ", since '.' is no wildcard, as it is in a regex",
        List.of("a.b/5"),
        reader.keys("a.b/"));
  }

  static void paging(RuleContext context) {
    RetryingClient sweeper = context.client(1);
    List<String> keys = new ArrayList<>();
    List<KeyPage> pages = new ArrayList<>();
    for (int count : PAGING_STEPS) {
      List<String> more = numbered(count).subList(keys.size(), count);
      context.threads().forEach(more, context.client(0)::create);
      keys.addAll(more);
      pages.clear();
      sweeper.forEachPage("keys/", pages::add);
      if (withKeys(pages) > 1) {
        break;
      }
    }
    List<String> listed = pages.stream().flatMap(page -> page.keys().stream()).toList();
    expectKeys(context, "keys/", keys, listed);
    if (listed.size() > keys.size()) {
      context.note("a listing gives some keys twice");
    }
    if (withKeys(pages) == 1) {
      context.note(keys.size() + " keys fit in one page, so no page token was tried");
    }

    // Deleting the ends of a page upsets tokens that are offsets, and those that must exist.
    List<String> swept = new ArrayList<>();
    sweeper.forEachPage(
        "keys/",
        page -> {
          List<String> found = page.keys();
          swept.addAll(found);
          if (!found.isEmpty()) {
            sweeper.delete(
                Stream.of(found.get(0), found.get(found.size() - 1)).distinct().toList());
          }
        });
    expectKeys(
        context,
        "keys/",
        " while some are deleted, so a page token cannot be an offset",
        keys,
        swept);
  }

  private static long withKeys(List<KeyPage> pages) {
    return pages.stream().filter(page -> !page.keys().isEmpty()).count();
  }

  private static void expectKeys(
      RuleContext context, String prefix, List<String> expected, List<String> listed) {
    expectKeys(context, prefix, "", expected, listed);
  }

  private static void expectKeys(
      RuleContext context, String prefix, String why, List<String> expected, List<String> listed) {
    Set<String> missing = new TreeSet<>(expected);
    listed.forEach(missing::remove);
    Set<String> extra = new TreeSet<>(listed);
    expected.forEach(extra::remove);
    if (!missing.isEmpty() || !extra.isEmpty()) {
      throw context.violation(
          prefix,
          "a listing of '"
              + prefix
              + "' to give its "
              + expected.size()
              + (expected.size() == 1 ? " key" : " keys")
              + why,
          missing.isEmpty()
              ? "one that also has " + ReplyText.some(extra)
              : "one without " + ReplyText.some(missing));
    }
  }

  private static List<String> numbered(int count) {
    return IntStream.range(0, count).mapToObj(n -> "keys/" + (1_000 + n)).toList();
  }

  private static String longest(int length) {
    String part = "L".repeat(99) + "/";
    int parts = (length - 1) / part.length();
    return part.repeat(parts) + "L".repeat(length - parts * part.length());
  }
}
