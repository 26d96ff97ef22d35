package io.okuri.engine.runtime;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Objects;
import java.util.stream.Stream;

/** Names this process for a person, without asking DNS. */
public final class ProcessName {
  private static final int MAX_HOST_LENGTH = 48;

  private ProcessName() {}

  public static String processName() {
    String host =
        Stream.of("HOSTNAME", "COMPUTERNAME")
            .map(System::getenv)
            .filter(Objects::nonNull)
            .findFirst()
            .orElseGet(ProcessName::fromKernel)
            .replaceAll("[^!-~]", "");
    long pid = ProcessHandle.current().pid();
    return host.isEmpty()
        ? "" + pid
        : pid + "@" + host.substring(0, Math.min(host.length(), MAX_HOST_LENGTH));
  }

  private static String fromKernel() {
    try {
      return Files.readString(Path.of("/proc/sys/kernel/hostname"));
    } catch (IOException notLinux) {
      return "";
    }
  }
}
