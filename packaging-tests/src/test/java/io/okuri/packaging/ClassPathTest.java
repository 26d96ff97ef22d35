package io.okuri.packaging;

import static io.okuri.packaging.GuestProject.with;
import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.fixtures.azure.AzureContainer;
import io.okuri.fixtures.azure.AzuriteExtension;
import io.okuri.fixtures.gcs.GcsBucket;
import io.okuri.fixtures.gcs.GcsExtension;
import io.okuri.fixtures.net.FaultProxy;
import io.okuri.fixtures.net.PrivateCertificate;
import io.okuri.fixtures.s3.MiniflareExtension;
import io.okuri.fixtures.s3.MinioBucket;
import io.okuri.fixtures.s3.MinioExtension;
import io.okuri.fixtures.s3.R2Bucket;
import io.okuri.fixtures.server.TestBucket;
import java.io.File;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/**
 * Each adapter of a release, in an application whose build picks other versions of its libraries.
 * It works, or it names the library and the version that it needs.
 */
@ExtendWith({
  SharedRelease.class,
  MinioExtension.class,
  MiniflareExtension.class,
  GcsExtension.class,
  AzuriteExtension.class
})
final class ClassPathTest {
  private static final String BOOT_3_3 = "3.3.13";
  private static final String BOOT_3_5 = "3.5.16";
  private static final String BOOT_4_2 = "4.2.0";
  private static final String CLIENT_5 = "org.apache.httpcomponents.client5:httpclient5:";
  private static final String CORE_5 = "org.apache.httpcomponents.core5:httpcore5:";
  private static final String CLIENT_4 = "org.apache.httpcomponents:httpclient:";
  private static final String OKHTTP = "com.squareup.okhttp3:okhttp";
  private static final String OKIO = "com.squareup.okio:okio-jvm:";
  private static final String AWS = "software.amazon.awssdk:bom:";
  private static final String BLOB = "com.azure:azure-storage-blob:";

  private record Case(GuestProject project, String printed) {
    @Override
    public String toString() {
      return project.toString();
    }
  }

  private static List<String> classPaths;
  private static PrivateCertificate certificate;

  @TempDir private Path directory;

  static List<Case> cases() {
    List<Case> cases = new ArrayList<>();
    for (String adapter : List.of("s3", "r2")) {
      cases.add(needs(with(adapter).underBoot(BOOT_3_3), CLIENT_5 + "5.4", CORE_5 + "5.3"));
      cases.add(works(with(adapter).underBoot(BOOT_3_5)));
      cases.add(works(with(adapter).underBoot(BOOT_4_2)));
      cases.add(works(with(adapter).beside(CLIENT_4 + "4.5.14")));
    }
    for (String adapter : List.of("minio", "gcs", "azure")) {
      Stream.of(BOOT_3_3, BOOT_3_5, BOOT_4_2)
          .forEach(boot -> cases.add(works(with(adapter).underBoot(boot))));
    }
    cases.add(needs(with("minio").beside(OKHTTP + ":4.12.0"), OKHTTP + ":5.0.0", OKIO + "3.16.0"));
    cases.add(works(with("gcs").beside("commons-httpclient:commons-httpclient:3.1")));
    cases.add(works(with("azure").beside(CLIENT_4 + "4.5.14")));
    cases.add(works(with("s3").underBoot(BOOT_3_3).managing(CLIENT_5 + "5.4", CORE_5 + "5.3")));
    if (Boolean.getBoolean("okuri.leastVersions")) {
      cases.addAll(leastVersions());
    }
    return cases;
  }

  /** Each version that an error names works, and an older one is refused. */
  private static List<Case> leastVersions() {
    return List.of(
        needs(with("s3").managing(AWS + "2.31.78"), AWS + "2.59.7"),
        needs(with("s3").managing(CLIENT_5 + "5.4", CORE_5 + "5.2.5"), CORE_5 + "5.3"),
        works(with("minio").managing(OKHTTP + "-jvm:5.0.0", OKIO + "3.16.0")),
        works(with("minio").managing(OKIO + "3.16.0")),
        needs(with("minio").managing(OKIO + "3.6.0"), OKIO + "3.16.0"),
        needs(with("minio").managing("io.minio:minio:8.5.17"), "io.minio:minio:9.0.4"),
        works(with("gcs").managing(CLIENT_4 + "4.5.8")),
        needs(with("gcs").managing(CLIENT_4 + "4.5.6"), CLIENT_4 + "4.5.8"),
        works(with("azure").managing(BLOB + "12.28.0", CLIENT_5 + "5.2.1", CORE_5 + "5.2")),
        needs(with("azure").managing(BLOB + "12.25.0"), BLOB + "12.28.0"),
        needs(with("azure").managing(CLIENT_5 + "5.1.4"), CLIENT_5 + "5.2.1"));
  }

  @BeforeAll
  static void resolve(Release release, @TempDir Path outside) throws Exception {
    List<GuestProject> projects = cases().stream().map(Case::project).toList();
    classPaths = GuestProject.classPaths(projects, release, outside);
    certificate = PrivateCertificate.createIn(outside);
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("cases")
  void anAdapterWorksOrNamesWhatItNeeds(
      Case guest, MinioBucket minio, R2Bucket r2, GcsBucket gcs, AzureContainer azure)
      throws Exception {
    String adapter = guest.project().adapter();
    TestBucket bucket =
        Map.<String, TestBucket>of("r2", r2, "gcs", gcs, "azure", azure)
            .getOrDefault(adapter, minio);
    try (FaultProxy tls = FaultProxy.to(bucket.endpoint(), certificate)) {
      String trust = "&caFile=" + certificate.caFile();
      String url =
          switch (adapter) {
            case "gcs" -> gcs.storeUrl("prod"); // Over TLS it would look for Google's credentials.
            case "minio" -> minio.behind(tls).minioUrl("prod") + trust;
            default -> bucket.behind(tls).storeUrl("prod") + trust;
          };

      assertThat(probe(guest, url, bucket.environment()))
          .singleElement()
          .asString()
          .contains(guest.printed());
    }
  }

  private List<String> probe(Case guest, String url, Map<String, String> environment)
      throws Exception {
    Path probe = Path.of("target/test-classes").toAbsolutePath();
    return CheckedProcess.in(directory)
        .with(environment)
        .run(
            Jdks.home(17).resolve("bin/java"),
            "-XX:TieredStopAtLevel=1",
            "-XX:+UseSerialGC",
            "-cp",
            probe + File.pathSeparator + classPaths.get(cases().indexOf(guest)),
            StoreProbe.class.getName(),
            url);
  }

  private static Case works(GuestProject project) {
    return new Case(project, StoreProbe.WORKS);
  }

  private static Case needs(GuestProject project, String... artifacts) {
    return new Case(
        project,
        Stream.of(artifacts)
            .map(artifact -> artifact.replaceFirst(":([^:]+)$", " $1 or later"))
            .collect(Collectors.joining(" and ", "stores need ", ",")));
  }
}
