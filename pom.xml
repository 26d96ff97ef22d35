<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <groupId>io.okuri</groupId>
  <artifactId>okuri-parent</artifactId>
  <version>0.2.0-SNAPSHOT</version>
  <packaging>pom</packaging>

  <name>okuri</name>
  <description>A message queue whose only state is an object-storage bucket.</description>

  <licenses>
    <license>
      <name>Apache-2.0</name>
      <url>https://www.apache.org/licenses/LICENSE-2.0.txt</url>
    </license>
  </licenses>

  <modules>
    <module>okuri-bom</module>
    <module>okuri-api</module>
    <module>adapter-local</module>
    <module>okuri-engine</module>
    <module>test-fixtures</module>
    <module>conformance-tests</module>
    <module>adapter-support</module>
    <module>adapter-s3</module>
    <module>adapter-minio</module>
    <module>adapter-r2</module>
    <module>adapter-gcs</module>
    <module>adapter-azure</module>
    <module>extensions/sqs-gateway</module>
    <module>extensions/micrometer</module>
    <module>extensions/jdbc</module>
    <module>extensions/peers</module>
    <module>extensions/console</module>
    <module>extensions/spring</module>
    <module>extensions/spring-boot-starter</module>
    <module>extensions/spring-boot3-starter</module>
    <module>examples/documents</module>
    <module>examples/invoices</module>
    <module>examples/pg-store</module>
    <module>tools/doc-snippets</module>
    <module>tools/benchmarks</module>
    <module>tools/cli</module>
    <module>tools/simulation</module>
    <module>distribution</module>
    <module>packaging-tests</module>
  </modules>

  <properties>
    <maven.compiler.release>17</maven.compiler.release>
    <project.build.sourceEncoding>UTF-8</project.build.sourceEncoding>
    <!-- The time of every entry in every archive, so that two builds give the same bytes. -->
    <project.build.outputTimestamp>2026-01-01T00:00:00Z</project.build.outputTimestamp>

    <!--
      The artifacts, without "okuri-", that a release publishes. Any other module is skipped. The
      command is published as the distribution, since its jar runs only beside all the others.
    -->
    <published>parent|bom|api|engine|adapter-.+|conformance-tests|console|jdbc|micrometer|peers|spring.*|sqs-gateway|distribution</published>

    <!-- Most tests' JVMs end before the optimizing compiler has paid for itself. -->
    <argLine>-XX:TieredStopAtLevel=1 -XX:+UseSerialGC</argLine>

    <!--
      The argLine of tests that make requests to a store. Their classes run side by side, so that
      one works while another waits. A class that needs the machine to itself says @Isolated.
    -->
    <store-tests.argLine>
      -XX:TieredStopAtLevel=1 -XX:+UseSerialGC
      -Djunit.jupiter.execution.parallel.enabled=true
      -Djunit.jupiter.execution.parallel.mode.classes.default=concurrent
      -Djunit.jupiter.execution.parallel.config.strategy=fixed
      -Djunit.jupiter.execution.parallel.config.fixed.parallelism=6
    </store-tests.argLine>

    <assertj.version>3.27.7</assertj.version>
    <aws.version>2.59.7</aws.version>
    <boot3.version>3.5.16</boot3.version>
    <boot4.version>4.0.11</boot4.version>
    <boot4.junit.version>6.0.3</boot4.junit.version>
    <commons-io.version>2.22.0</commons-io.version>
    <error-prone.version>2.42.0</error-prone.version>
    <jackson.version>2.23.0</jackson.version>
    <jetty.version>12.1.15</jetty.version>
    <jimfs.version>1.3.2</jimfs.version>
    <jspecify.version>1.0.1</jspecify.version>
    <junit.version>5.14.5</junit.version>
    <nullaway.version>0.14.4</nullaway.version>
    <picocli.version>4.7.7</picocli.version>
    <servlet.version>6.0.0</servlet.version>
    <slf4j.version>2.0.18</slf4j.version>
  </properties>

  <dependencyManagement>
    <dependencies>
      <dependency>
        <groupId>org.junit</groupId>
        <artifactId>junit-bom</artifactId>
        <version>${junit.version}</version>
        <type>pom</type>
        <scope>import</scope>
      </dependency>
    </dependencies>
  </dependencyManagement>

  <dependencies>
    <dependency>
      <groupId>org.jspecify</groupId>
      <artifactId>jspecify</artifactId>
      <version>${jspecify.version}</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.junit.jupiter</groupId>
      <artifactId>junit-jupiter</artifactId>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.assertj</groupId>
      <artifactId>assertj-core</artifactId>
      <version>${assertj.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <build>
    <pluginManagement>
      <plugins>
        <plugin>
          <artifactId>maven-clean-plugin</artifactId>
          <version>3.5.0</version>
        </plugin>
        <plugin>
          <artifactId>maven-resources-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-compiler-plugin</artifactId>
          <version>3.14.1</version>
          <!-- Tests use the class path, where they can reach a module's inner packages. -->
          <configuration>
            <useModulePath>false</useModulePath>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-surefire-plugin</artifactId>
          <version>3.5.4</version>
          <configuration>
            <useModulePath>false</useModulePath>
            <environmentVariables>
              <AWS_EC2_METADATA_DISABLED>true</AWS_EC2_METADATA_DISABLED>
              <NO_GCE_CHECK>true</NO_GCE_CHECK>
            </environmentVariables>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-failsafe-plugin</artifactId>
          <version>3.5.4</version>
          <configuration>
            <useModulePath>false</useModulePath>
            <environmentVariables>
              <AWS_EC2_METADATA_DISABLED>true</AWS_EC2_METADATA_DISABLED>
              <NO_GCE_CHECK>true</NO_GCE_CHECK>
            </environmentVariables>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-jar-plugin</artifactId>
          <version>3.4.2</version>
          <configuration>
            <archive>
              <manifestEntries>
                <Automatic-Module-Name>${module.name}</Automatic-Module-Name>
              </manifestEntries>
            </archive>
          </configuration>
        </plugin>
        <plugin>
          <artifactId>maven-dependency-plugin</artifactId>
          <version>3.8.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-install-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-deploy-plugin</artifactId>
          <version>3.1.4</version>
        </plugin>
        <plugin>
          <artifactId>maven-source-plugin</artifactId>
          <version>3.3.1</version>
        </plugin>
        <plugin>
          <artifactId>maven-javadoc-plugin</artifactId>
          <version>3.12.0</version>
        </plugin>
        <plugin>
          <groupId>com.diffplug.spotless</groupId>
          <artifactId>spotless-maven-plugin</artifactId>
          <version>3.11.0</version>
          <configuration>
            <java>
              <googleJavaFormat>
                <version>1.28.0</version>
              </googleJavaFormat>
            </java>
          </configuration>
        </plugin>
      </plugins>
    </pluginManagement>

    <plugins>
      <!-- What follows from an artifact's name. -->
      <plugin>
        <groupId>org.codehaus.mojo</groupId>
        <artifactId>build-helper-maven-plugin</artifactId>
        <version>3.6.1</version>
        <executions>
          <execution>
            <goals>
              <goal>regex-properties</goal>
            </goals>
            <configuration>
              <regexPropertySettings>
                <!-- okuri-adapter-s3 is the module io.okuri.s3, as its package is. -->
                <regexPropertySetting>
                  <name>module.name</name>
                  <value>${project.artifactId}</value>
                  <regex>^(?:okuri-)?(?:adapter-)?([a-z0-9]+).*</regex>
                  <replacement>io.okuri.$1</replacement>
                </regexPropertySetting>
                <!-- What does not match keeps its name as the value, which Maven reads as false. -->
                <regexPropertySetting>
                  <name>maven.deploy.skip</name>
                  <value>${project.artifactId}</value>
                  <regex>^(?!okuri-(${published})$).+</regex>
                  <replacement>true</replacement>
                  <failIfNoMatch>false</failIfNoMatch>
                </regexPropertySetting>
              </regexPropertySettings>
            </configuration>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>

  <profiles>
    <!-- The formatter and Error Prone on all code, and NullAway on main code. Warnings fail. -->
    <profile>
      <id>lint</id>
      <build>
        <plugins>
          <plugin>
            <groupId>com.diffplug.spotless</groupId>
            <artifactId>spotless-maven-plugin</artifactId>
            <executions>
              <execution>
                <phase>validate</phase>
                <goals>
                  <goal>check</goal>
                </goals>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-compiler-plugin</artifactId>
            <configuration>
              <failOnWarning>true</failOnWarning>
              <compilerArgs>
                <!-- "exports" would have every module that reads okuri compile against JSpecify. -->
                <arg>-Xlint:all,-processing,-serial,-path,-classfile,-exports</arg>
                <arg>-XDcompilePolicy=simple</arg>
                <arg>--should-stop=ifError=FLOW</arg>
              </compilerArgs>
              <annotationProcessorPaths>
                <path>
                  <groupId>com.google.errorprone</groupId>
                  <artifactId>error_prone_core</artifactId>
                  <version>${error-prone.version}</version>
                </path>
                <path>
                  <groupId>com.uber.nullaway</groupId>
                  <artifactId>nullaway</artifactId>
                  <version>${nullaway.version}</version>
                </path>
              </annotationProcessorPaths>
            </configuration>
            <executions>
              <execution>
                <id>default-compile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne -Xep:NullAway:ERROR -XepOpt:NullAway:AnnotatedPackages=io.okuri</arg>
                  </compilerArgs>
                </configuration>
              </execution>
              <execution>
                <id>default-testCompile</id>
                <configuration>
                  <compilerArgs combine.children="append">
                    <arg>-Xplugin:ErrorProne -Xep:NullAway:OFF</arg>
                  </compilerArgs>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>

    <!-- Source and Javadoc jars, and the tool's archive. scripts/release uses it. -->
    <profile>
      <id>release</id>
      <build>
        <plugins>
          <plugin>
            <artifactId>maven-source-plugin</artifactId>
            <executions>
              <execution>
                <goals>
                  <goal>jar-no-fork</goal>
                </goals>
                <configuration>
                  <skipSource>${maven.deploy.skip}</skipSource>
                </configuration>
              </execution>
            </executions>
          </plugin>
          <plugin>
            <artifactId>maven-javadoc-plugin</artifactId>
            <executions>
              <execution>
                <goals>
                  <goal>jar</goal>
                </goals>
                <configuration>
                  <skip>${maven.deploy.skip}</skip>
                  <!-- A contract is prose here, with a tag only where it adds something. -->
                  <doclint>all,-missing</doclint>
                  <failOnWarnings>true</failOnWarnings>
                  <detectOfflineLinks>false</detectOfflineLinks>
                  <quiet>true</quiet>
                  <additionalJOptions>
                    <additionalJOption>-J-XX:TieredStopAtLevel=1</additionalJOption>
                  </additionalJOptions>
                </configuration>
              </execution>
            </executions>
          </plugin>
        </plugins>
      </build>
    </profile>
  </profiles>
</project>
