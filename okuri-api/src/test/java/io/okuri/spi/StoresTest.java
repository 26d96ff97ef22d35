package io.okuri.spi;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import java.io.IOException;
import java.lang.reflect.Proxy;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

final class StoresTest {
  private static final String FAKE = FakeProvider.class.getName();

  @TempDir Path jar;

  @Test
  void theAdapterIsFoundThroughTheGivenLoaderAndHandedTheUrl() throws IOException {
    assertThat(open("fake://bucket/prefix?region=eu", FAKE)).hasToString("bucket in eu");
    assertThatIllegalArgumentException().isThrownBy(() -> Stores.open("fake://bucket"));
  }

  @Test
  void aShadedJarThatLostItsServiceFilesIsNamedAsTheCause() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> open("fake://bucket"))
        .withMessageContainingAll("adapters found: none", "shaded jar", "META-INF/services");
  }

  @Test
  void anUnknownSchemeListsTheAdaptersFound() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> open("s4://bucket", FAKE))
        .withMessageContainingAll("'s4'", "adapters found: fake", "shaded jar");
  }

  @Test
  void anUnknownOptionListsTheKnownOnesAndHidesItsValue() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> open("fake://bucket?password=SECRET", FAKE))
        .withMessage("unknown option 'password' for fake: stores; known options: endpoint, region");
  }

  @Test
  void brokenAdaptersDoNotHideAGoodOne() throws IOException {
    ConditionalObjectStore store =
        open("fake://bucket?region=eu", "com.example.Gone", UnlinkedProvider.class.getName(), FAKE);

    assertThat(store).hasToString("bucket in eu");
  }

  @Test
  void brokenAdaptersAreReportedWhenNoneServesTheScheme() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> open("s3://bucket", "com.example.Gone", UnlinkedProvider.class.getName()))
        .withMessageContainingAll("failed to load", "com.example.Gone", "com/example/Sdk");
  }

  /** Opens a store with a class path whose service file, if there are providers, names them. */
  private ConditionalObjectStore open(String url, String... providers) throws IOException {
    if (providers.length > 0) {
      Path services = Files.createDirectories(jar.resolve("META-INF/services"));
      Files.write(services.resolve(StoreProvider.class.getName()), List.of(providers));
    }
    URL[] classPath = {jar.toUri().toURL()};
    try (URLClassLoader loader = new URLClassLoader(classPath, getClass().getClassLoader())) {
      return Stores.open(StoreUrl.parse(url), loader);
    }
  }

  /** Opens stores that can only say what they were opened on. */
  public static class FakeProvider implements StoreProvider {
    @Override
    public String scheme() {
      return "fake";
    }

    @Override
    public Set<String> options() {
      return Set.of("region", "endpoint");
    }

    @Override
    public ConditionalObjectStore open(StoreUrl url) {
      String description = url.bucket() + " in " + url.option("region").orElseThrow();
      return (ConditionalObjectStore)
          Proxy.newProxyInstance(
              getClass().getClassLoader(),
              new Class<?>[] {ConditionalObjectStore.class},
              (store, method, arguments) -> description);
    }
  }

  /** An adapter whose SDK is not on the class path. */
  public static final class UnlinkedProvider extends FakeProvider {
    @Override
    public String scheme() {
      throw new NoClassDefFoundError("com/example/Sdk");
    }
  }
}
