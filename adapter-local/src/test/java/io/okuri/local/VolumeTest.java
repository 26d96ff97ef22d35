package io.okuri.local;

import static org.assertj.core.api.Assertions.assertThat;

import io.okuri.Finding;
import java.util.Optional;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class VolumeTest {
  @ParameterizedTest
  @CsvSource({
    "ext4, OK, ext4",
    "tmpfs, WARNING, is lost",
    "nfs4, WARNING, one host",
    "fuse.sshfs, WARNING, one host",
    ", UNSEEN, does not name"
  })
  void aFileSystemThatIsVolatileOrSharedIsAWarning(
      String type, Finding.Severity severity, String words) {
    Finding finding = new Volume(Optional.ofNullable(type)).finding();

    assertThat(finding.severity()).isEqualTo(severity);
    assertThat(finding.detail()).contains(words);
  }
}
