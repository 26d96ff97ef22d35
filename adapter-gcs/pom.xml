<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>io.okuri</groupId>
    <artifactId>okuri-parent</artifactId>
    <version>0.1.0-SNAPSHOT</version>
  </parent>

  <artifactId>okuri-adapter-gcs</artifactId>
  <description>The gs: store, on google-cloud-storage.</description>

  <dependencies>
    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-api</artifactId>
      <version>${project.version}</version>
    </dependency>
    <dependency>
      <groupId>com.google.cloud</groupId>
      <artifactId>google-cloud-storage</artifactId>
      <version>2.78.0</version>
      <exclusions>
        <!-- The gRPC transport and the metrics that it exports. The types that the HTTP client names stay. -->
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-alts</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-auth</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-core</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-googleapis</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-grpclb</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-inprocess</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-netty-shaded</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-opentelemetry</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-protobuf</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-protobuf-lite</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-rls</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-services</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-stub</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-util</artifactId></exclusion>
        <exclusion><groupId>io.grpc</groupId><artifactId>grpc-xds</artifactId></exclusion>
        <exclusion><groupId>io.perfmark</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.conscrypt</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.google.re2j</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>dev.cel</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.google.android</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.google.cloud.opentelemetry</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.google.cloud</groupId><artifactId>google-cloud-monitoring</artifactId></exclusion>
        <exclusion><groupId>com.google.api.grpc</groupId><artifactId>proto-google-cloud-monitoring-v3</artifactId></exclusion>
        <exclusion><groupId>com.google.api.grpc</groupId><artifactId>grpc-google-cloud-storage-v2</artifactId></exclusion>
        <exclusion><groupId>com.google.api.grpc</groupId><artifactId>gapic-google-cloud-storage-v2</artifactId></exclusion>
        <exclusion><groupId>io.opentelemetry.contrib</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>io.opentelemetry.semconv</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>io.opentelemetry</groupId><artifactId>opentelemetry-sdk</artifactId></exclusion>
        <exclusion><groupId>io.opentelemetry</groupId><artifactId>opentelemetry-sdk-common</artifactId></exclusion>
        <exclusion><groupId>io.opentelemetry</groupId><artifactId>opentelemetry-sdk-extension-autoconfigure-spi</artifactId></exclusion>
        <exclusion><groupId>io.opentelemetry</groupId><artifactId>opentelemetry-sdk-logs</artifactId></exclusion>
        <exclusion><groupId>io.opentelemetry</groupId><artifactId>opentelemetry-sdk-metrics</artifactId></exclusion>
        <exclusion><groupId>io.opentelemetry</groupId><artifactId>opentelemetry-sdk-trace</artifactId></exclusion>
        <!-- Multipart uploads through the XML API. -->
        <exclusion><groupId>com.fasterxml.jackson.dataformat</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.fasterxml.jackson.datatype</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-databind</artifactId></exclusion>
        <exclusion><groupId>com.fasterxml.jackson.core</groupId><artifactId>jackson-annotations</artifactId></exclusion>
        <exclusion><groupId>com.fasterxml.woodstox</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.codehaus.woodstox</groupId><artifactId>*</artifactId></exclusion>
        <exclusion><groupId>org.threeten</groupId><artifactId>threeten-extra</artifactId></exclusion>
      </exclusions>
    </dependency>
    <!-- The SDK brings Apache's HTTP client, but not the logging facade that it needs. -->
    <dependency>
      <groupId>commons-logging</groupId>
      <artifactId>commons-logging</artifactId>
      <version>1.3.5</version>
      <scope>runtime</scope>
    </dependency>
    <!-- The same version as the other adapters', so that they can share a class path. -->
    <dependency>
      <groupId>org.slf4j</groupId>
      <artifactId>slf4j-api</artifactId>
      <version>${slf4j.version}</version>
      <scope>runtime</scope>
    </dependency>

    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-test-fixtures</artifactId>
      <version>${project.version}</version>
      <scope>test</scope>
    </dependency>
    <dependency>
      <groupId>io.okuri</groupId>
      <artifactId>okuri-conformance-tests</artifactId>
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
