package io.okuri.local;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.common.jimfs.Configuration;
import com.google.common.jimfs.Jimfs;
import io.okuri.Finding;
import java.io.IOException;
import java.nio.file.FileSystem;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Optional;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

final class FileSystemInfoTest {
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
    Finding finding = new FileSystemInfo(Optional.ofNullable(type), 1 << 30).finding();

    assertThat(finding.severity()).isEqualTo(severity);
    assertThat(finding.detail()).contains(words);
  }

  @Test
  void aFullDiskIsAFailure() throws IOException {
    try (FileSystem small =
        Jimfs.newFileSystem(Configuration.unix().toBuilder().setMaxSize(4 << 20).build())) {
      Path root = Files.createDirectory(small.getPath("/store"));
      assertThat(FileSystemInfo.holding(root).finding().severity()).isEqualTo(Finding.Severity.OK);

      Files.write(root.resolve("filler"), new byte[4 << 20]);

      Finding finding = FileSystemInfo.holding(root).finding();
      assertThat(finding.severity()).isEqualTo(Finding.Severity.FAILURE);
      assertThat(finding.detail()).contains("the disk is full");
    }
  }
}
