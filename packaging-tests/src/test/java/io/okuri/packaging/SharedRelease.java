package io.okuri.packaging;

import java.io.IOException;
import java.nio.file.Files;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolutionException;
import org.junit.jupiter.api.extension.ParameterResolver;

/** Gives every {@link Release} parameter of a run the same one, since it is slow to build. */
final class SharedRelease implements ParameterResolver {
  @Override
  public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
    return parameter.getParameter().getType() == Release.class;
  }

  @Override
  public Release resolveParameter(ParameterContext parameter, ExtensionContext context) {
    return context
        .getRoot()
        .getStore(ExtensionContext.Namespace.create(SharedRelease.class))
        .getOrComputeIfAbsent(Release.class, key -> build(), Release.class);
  }

  private static Release build() {
    try {
      return Release.buildIn(Files.createTempDirectory("okuri-release-"));
    } catch (IOException e) {
      throw new ParameterResolutionException("cannot build a release", e);
    } catch (InterruptedException e) {
      Thread.currentThread().interrupt();
      throw new ParameterResolutionException("interrupted while building a release", e);
    }
  }
}
