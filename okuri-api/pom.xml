<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.okuri</groupId>
    <artifactId>okuri-parent</artifactId>
    <version>0.2.0-SNAPSHOT</version>
  </parent>

  <artifactId>okuri-api</artifactId>
  <description>What applications and adapter authors compile against.</description>

  <dependencies>
    <!-- Another implementation of cron expressions, to check ours against. -->
    <dependency>
      <groupId>org.springframework</groupId>
      <artifactId>spring-context</artifactId>
      <version>7.0.8</version>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
