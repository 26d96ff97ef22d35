package io.okuri.cli;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Adobe's S3Mock, which checks a write's condition and then writes, in two steps. */
final class S3Mock {
  /** Replaces the server's own factory, which adds a port that listens on every address. */
  private static final String LOOPBACK_ONLY =
      """
      <beans xmlns="http://www.springframework.org/schema/beans"
          xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
          xsi:schemaLocation="http://www.springframework.org/schema/beans
              http://www.springframework.org/schema/beans/spring-beans.xsd">
        <bean id="webServerFactory"
            class="org.springframework.boot.web.embedded.tomcat.TomcatServletWebServerFactory"/>
      </beans>
      """;

  private static final Pattern STARTED =
      Pattern.compile("(?s)Tomcat started on port (\\d+).*Started S3MockApplication");

  private S3Mock() {}

  /** Starts a server that ends with the processes, and gives the URL of a store on it. */
  static String start(Processes processes, Path directory)
      throws IOException, InterruptedException {
    Path beans = Files.writeString(directory.resolve("beans.xml"), LOOPBACK_ONLY);
    Processes.Running server =
        processes.start(
            Processes.JAVA_HOME.resolve("bin/java").toString(),
            "-XX:TieredStopAtLevel=1",
            "-Djava.io.tmpdir=" + directory,
            "-jar",
            Processes.TARGET.resolve("s3mock.jar").toString(),
            "--spring.main.sources=" + beans.toUri(),
            "--spring.main.allow-bean-definition-overriding=true",
            "--server.address=127.0.0.1",
            "--server.port=0",
            "--server.ssl.enabled=false",
            "--com.adobe.testing.s3mock.httpPort=-1",
            "--com.adobe.testing.s3mock.store.initialBuckets=jobs");
    while (true) {
      String log = String.join("\n", server.wholeLines());
      Matcher started = STARTED.matcher(log);
      if (started.find()) {
        return "s3://jobs/prod?region=us-east-1&pathStyle=true&endpoint=http://127.0.0.1:"
            + started.group(1);
      }
      assertThat(server.process().waitFor(50, TimeUnit.MILLISECONDS)).as(log).isFalse();
    }
  }
}
