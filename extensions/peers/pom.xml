<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.okuri</groupId>
    <artifactId>okuri-parent</artifactId>
    <version>0.2.0-SNAPSHOT</version>
    <relativePath>../../pom.xml</relativePath>
  </parent>

  <artifactId>okuri-peers</artifactId>
  <description>Encrypted connections between nodes, so that one can commit for a fleet.</description>

  <properties>
    <!-- The line that the AWS SDK brings. The code keeps to what Netty 4.2 has too. -->
    <netty.version>4.1.138.Final</netty.version>
  </properties>

  <dependencies>
    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-engine</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>io.netty</groupId>
      <artifactId>netty-handler</artifactId>
      <version>${netty.version}</version>
    </dependency>
    <!-- The JDK has no public way to make a certificate. No security provider is installed. -->
    <dependency>
      <groupId>org.bouncycastle</groupId>
      <artifactId>bcpkix-jdk18on</artifactId>
      <version>1.87</version>
    </dependency>

    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-adapter-local</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-adapter-s3</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-test-fixtures</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-nop</artifactId>
      <version>${slf4j.version}</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
