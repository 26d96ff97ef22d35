package io.okuri.packaging;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import java.io.File;
import java.io.IOException;
import java.lang.module.ModuleDescriptor;
import java.lang.module.ModuleFinder;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalDateTime;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Builds a release, looks at what it holds, and uses it from outside the checkout. */
@ExtendWith(SharedRelease.class)
final class ReleaseTest {
  private static final String SHOP = "com.example.shop.Shop";
  private static final Path ROOT_POM = Release.CHECKOUT.resolve("pom.xml");

  private static Release release;
  private static Path shop;

  @TempDir private Path directory;

  @BeforeAll
  static void build(Release built, @TempDir Path outside) throws Exception {
    release = built;
    release.build(Path.of("src/test/shop"), outside.resolve("shop"));
    shop = outside.resolve("shop/target");
  }

  @Test
  void everyModuleIsPublishedButTestsExamplesAndTools() {
    Stream<String> modules =
        Poms.texts(ROOT_POM, "modules/module").stream()
            .filter(module -> !module.matches("test-fixtures|packaging-tests|examples.*|tools/.*"));

    assertThat(release.artifacts())
        .containsExactlyInAnyOrderElementsOf(
            Stream.concat(Stream.of("."), modules)
                .map(module -> Release.CHECKOUT.resolve(module).resolve("pom.xml"))
                .flatMap(pom -> Poms.texts(pom, "artifactId").stream())
                .toList());
  }

  @Test
  void theBomManagesExactlyThePublishedJars() {
    Path bom = release.file("okuri-bom", ".pom");
    String managed = "dependencyManagement/dependencies/dependency/";

    assertThat(Poms.texts(bom, managed + "artifactId"))
        .containsExactlyInAnyOrderElementsOf(release.artifactsWithJars());
    assertThat(Poms.texts(bom, managed + "version")).containsOnly("${project.version}");
    assertThat(Poms.texts(bom, "parent"))
        .as("a parent, whose versions importers would get")
        .isEmpty();
  }

  @Test
  void nothingThatIsPublishedNeedsWhatIsNot() {
    String needed =
        "dependencies/dependency[groupId='io.okuri'][not(scope='test' or optional='true')]/artifactId";

    assertThat(release.artifacts())
        .flatMap(artifact -> Poms.texts(release.file(artifact, ".pom"), needed))
        .contains("okuri-api")
        .isSubsetOf(release.artifacts());
  }

  @Test
  void everyJarHasItsSourcesAndJavadoc() throws IOException {
    for (String artifact : release.artifactsWithJars()) {
      assertThat(names(release.file(artifact, "-sources.jar")))
          .as(artifact)
          .anyMatch(name -> name.endsWith(".java"));
      assertThat(names(release.file(artifact, "-javadoc.jar")))
          .as(artifact)
          .anyMatch(name -> name.endsWith("/package-summary.html"));
    }
    assertThat(names(release.file("okuri-engine", "-javadoc.jar")))
        .filteredOn(name -> name.endsWith("/package-summary.html"))
        .containsExactly("io.okuri.engine/io/okuri/engine/package-summary.html");
  }

  @Test
  void noJarHoldsTheTimeOfItsBuild() throws IOException {
    String fixed = Poms.texts(ROOT_POM, "properties/project.build.outputTimestamp").get(0);

    for (String artifact : release.artifactsWithJars()) {
      for (String suffix : List.of(".jar", "-sources.jar", "-javadoc.jar")) {
        assertThat(entries(release.file(artifact, suffix)))
            .as(artifact + suffix)
            .map(ZipEntry::getTimeLocal)
            .containsOnly(LocalDateTime.parse(fixed.replace("Z", "")));
      }
    }
  }

  @Test
  void theCoreModulesExportOnlyWhatIsPublic() {
    assertThat(exports("okuri-api")).containsExactlyInAnyOrder("io.okuri", "io.okuri.spi");
    assertThat(exports("okuri-engine")).containsExactly("io.okuri.engine");
    assertThat(exports("okuri-adapter-local")).containsExactly("io.okuri.local");
  }

  @Test
  void onlyThePeersModuleSeesInsideTheCore() {
    assertThat(Stream.of("okuri-api", "okuri-engine", "okuri-adapter-local"))
        .flatMap(artifact -> module(artifact).exports())
        .filteredOn(ModuleDescriptor.Exports::isQualified)
        .singleElement()
        .satisfies(
            export -> {
              assertThat(export.source()).isEqualTo("io.okuri.engine.transport");
              assertThat(export.targets()).containsExactly(module("okuri-peers").name());
            });
  }

  @Test
  void everyOtherJarIsAModuleNamedForItsPackage() {
    assertThat(release.artifactsWithJars().stream().map(ReleaseTest::module))
        .filteredOn(ModuleDescriptor::isAutomatic)
        .isNotEmpty()
        .allSatisfy(
            module ->
                assertThat(module.packages())
                    .allMatch(name -> (name + ".").startsWith(module.name() + "."), module.name()));
  }

  @Test
  void theEngineBringsNoThirdPartyJar() {
    assertThat(shop.resolve("dependency").toFile().list())
        .containsExactlyInAnyOrder("okuri-api.jar", "okuri-engine.jar", "okuri-adapter-local.jar");
  }

  @ParameterizedTest(name = "JDK {0}")
  @ValueSource(ints = {17, 25})
  void aQueueRunsFromTheClassPath(int jdk) throws Exception {
    assertThat(java(jdk, "-cp", jars(), SHOP, "./store", "tea"))
        .containsExactly("engine io.okuri.engine", "module null", "loader app", "shipped tea");
  }

  @ParameterizedTest(name = "JDK {0}")
  @ValueSource(ints = {17, 25})
  void aQueueRunsFromTheModulePathWithOnlyTheBaseOfTheJdk(int jdk) throws Exception {
    String modules = "com.example.shop,io.okuri.engine,io.okuri.local";

    assertThat(
            java(
                jdk,
                "-p",
                jars(),
                "--limit-modules",
                modules,
                "-m",
                "com.example.shop/" + SHOP,
                "./store",
                "tea"))
        .containsExactly(
            "engine io.okuri.engine", "module io.okuri.engine", "loader app", "shipped tea");
  }

  @ParameterizedTest(name = "JDK {0}")
  @ValueSource(ints = {17, 25})
  void aQueueRunsFromARelocatedJarAndIsStoredAsAnyOther(int jdk) throws Exception {
    assertThat(java(jdk, "-cp", shop.resolve("shop-1-shaded.jar"), SHOP, "./store", "tea"))
        .containsExactly(
            "engine com.example.shaded.okuri.engine", "module null", "loader app", "shipped tea");

    assertThat(java(jdk, "-cp", jars(), SHOP, "./store", "rice")).contains("shipped more tea");
  }

  @ParameterizedTest(name = "JDK {0}")
  @ValueSource(ints = {17, 25})
  void aQueueRunsFromAChildClassLoader(int jdk) throws Exception {
    assertThat(
            java(
                jdk,
                "-cp",
                shop.resolve("shop-1.jar"),
                "com.example.shop.PluginHost",
                jars(),
                "./store",
                "tea"))
        .containsExactly("engine io.okuri.engine", "module null", "loader plug-in", "shipped tea");
  }

  @Test
  @ExtendWith(MinioExtension.class)
  void theArchiveRunsThroughALinkFromAnywhere(MinioBucket bucket) throws Exception {
    Path unpacked = Files.createDirectory(directory.resolve("my tools"));
    CheckedProcess.in(unpacked).run("tar", "-xzf", release.file("okuri-distribution", ".tar.gz"));
    Path okuri =
        Files.createSymbolicLink(
            directory.resolve("okuri"),
            Path.of("my tools", "okuri-" + Release.VERSION, "bin/okuri"));
    CheckedProcess shell =
        CheckedProcess.in(directory)
            .with(bucket.environment())
            .with(Map.of("OKURI_STORE", bucket.storeUrl("prod")));

    shell.run(okuri, "create", "jobs");
    shell.run(okuri, "send", "jobs", "two words");

    assertThat(shell.run(okuri, "receive", "jobs"))
        .singleElement()
        .asString()
        .contains("\"two words\"");
  }

  private List<String> java(int jdk, Object... arguments) throws Exception {
    Path java = Jdks.home(jdk).resolve("bin/java");
    return CheckedProcess.in(directory)
        .run(Stream.concat(Stream.of(java), Stream.of(arguments)).toArray());
  }

  private static String jars() {
    return Stream.concat(
            Stream.of(shop.resolve("shop-1.jar")),
            Stream.of(shop.resolve("dependency").toFile().listFiles()))
        .map(Object::toString)
        .collect(Collectors.joining(File.pathSeparator));
  }

  private static ModuleDescriptor module(String artifact) {
    return ModuleFinder.of(release.file(artifact, ".jar")).findAll().iterator().next().descriptor();
  }

  private static Stream<String> exports(String artifact) {
    return module(artifact).exports().stream()
        .filter(export -> !export.isQualified())
        .map(ModuleDescriptor.Exports::source);
  }

  private static Stream<String> names(Path jar) throws IOException {
    return entries(jar).stream().map(ZipEntry::getName);
  }

  private static List<ZipEntry> entries(Path jar) throws IOException {
    try (ZipFile zip = new ZipFile(jar.toFile())) {
      return zip.stream().map(ZipEntry.class::cast).toList();
    }
  }
}
