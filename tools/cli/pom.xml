<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.okuri</groupId>
    <artifactId>okuri-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>okuri-cli</artifactId>
  <description>The okuri command.</description>

  <dependencies>
    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>info.picocli</groupId>
      <artifactId>picocli</artifactId>
      <version>${picocli.version}</version>
    </dependency>
    <dependency>
      <groupId>commons-io</groupId>
      <artifactId>commons-io</artifactId>
      <version>${commons-io.version}</version>
    </dependency>
    <dependency>
      <groupId>com.fasterxml.jackson.core</groupId>
      <artifactId>jackson-core</artifactId>
      <version>${jackson.version}</version>
    </dependency>
    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-conformance-tests</artifactId>
      <version>${project.version}</version>
    </dependency>

    <!-- Runtime scope keeps the tool to the public API. Local comes before the cloud adapters, so
         that a search for file: ends before it opens their jars. -->
    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-engine</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-adapter-local</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-adapter-s3</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-adapter-minio</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-adapter-r2</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-adapter-gcs</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-adapter-azure</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>

    <!-- For its load generator. The benchmarks' servers and drivers are optional, and stay behind. -->
    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-benchmarks</artifactId>
      <version>${project.version}</version>
    </dependency>

    <!-- The SDKs log through SLF4J. This sends that to java.util.logging, which Main controls. -->
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <version>${slf4j.version}</version>
      <scope>runtime</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-jdk14</artifactId>
      <version>${slf4j.version}</version>
      <scope>runtime</scope>
    </dependency>

    <!-- Last, so that other commands find their classes without opening Jetty's or Netty's jars. -->
    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-sqs-gateway</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-peers</artifactId>
      <version>${project.version}</version>
      <scope>runtime</scope>
    </dependency>

    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-test-fixtures</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>

  <!-- Makes target/okuri-cli.jar, which runs with java -jar beside target/lib. -->
  <build>
    <finalName>okuri-cli</finalName>
    <plugins>
      <plugin>
        <artifactId>maven-jar-plugin</artifactId>
        <configuration>
          <archive>
            <manifest>
              <mainClass>io.okuri.cli.Main</mainClass>
              <addClasspath>true</addClasspath>
              <classpathPrefix>lib/</classpathPrefix>
              <addDefaultImplementationEntries>true</addDefaultImplementationEntries>
            </manifest>
          </archive>
        </configuration>
      </plugin>
      <plugin>
        <artifactId>maven-dependency-plugin</artifactId>
        <executions>
          <execution>
            <phase>package</phase>
            <goals>
              <goal>copy-dependencies</goal>
            </goals>
            <configuration>
              <includeScope>runtime</includeScope>
              <outputDirectory>${project.build.directory}/lib</outputDirectory>
            </configuration>
          </execution>
          <!-- A server that only races expose, for the integration tests to run. -->
          <execution>
            <id>s3mock</id>
            <phase>pre-integration-test</phase>
            <goals>
              <goal>copy</goal>
            </goals>
            <configuration>
              <artifactItems>
                <artifactItem>
                  <groupId>com.adobe.testing</groupId>
                  <artifactId>s3mock</artifactId>
                  <version>4.11.0</version>
                  <classifier>exec</classifier>
                  <outputDirectory>${project.build.directory}</outputDirectory>
                  <destFileName>s3mock.jar</destFileName>
                </artifactItem>
              </artifactItems>
            </configuration>
          </execution>
        </executions>
      </plugin>
      <plugin>
        <artifactId>maven-failsafe-plugin</artifactId>
        <configuration>
          <!-- These come last in the build, when the other core would be idle. -->
          <forkCount>2</forkCount>
        </configuration>
        <executions>
          <execution>
            <goals>
              <goal>integration-test</goal>
              <goal>verify</goal>
            </goals>
          </execution>
        </executions>
      </plugin>
    </plugins>
  </build>
</project>
