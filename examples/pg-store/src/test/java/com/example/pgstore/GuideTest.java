package com.example.pgstore;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.okuri.spi.Stores;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

final class GuideTest {
  @ParameterizedTest
  @ValueSource(strings = {"PgStore", "PgStoreProvider"})
  void theGuideHasTheCodeThatIsCertified(String name) throws IOException {
    String source = Files.readString(Path.of("src/main/java/com/example/pgstore", name + ".java"));
    String code = source.substring(source.indexOf("import "));

    assertThat(Guide.blocks("java")).anyMatch(block -> block.endsWith(code));
  }

  @Test
  void theSchemeLeadsToTheProvider() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> Stores.open("pg://127.0.0.1:5432"))
        .withMessageStartingWith("write pg://host:port/database");
  }
}
