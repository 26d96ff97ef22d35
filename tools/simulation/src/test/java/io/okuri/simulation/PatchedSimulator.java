package io.okuri.simulation;

import io.okuri.simulation.world.Simulation;
import java.io.File;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;

/** The simulator on an engine of its own, some of whose classes come from elsewhere. */
final class PatchedSimulator implements AutoCloseable {
  private final URLClassLoader loader;

  PatchedSimulator(Path replacements) throws IOException {
    List<URL> urls = new ArrayList<>(List.of(replacements.toUri().toURL()));
    for (String entry : classPath().split(File.pathSeparator, -1)) {
      urls.add(Path.of(entry).toUri().toURL());
    }
    this.loader =
        new URLClassLoader(urls.toArray(URL[]::new), ClassLoader.getPlatformClassLoader());
  }

  static String classPath() {
    return System.getProperty("java.class.path");
  }

  /** The violations of one seed, as text. */
  List<String> run(long seed) throws ReflectiveOperationException {
    Object result =
        loader
            .loadClass(Simulation.class.getName())
            .getMethod("run", long.class, Optional.class)
            .invoke(null, seed, Optional.empty());
    List<?> violations = (List<?>) result.getClass().getMethod("violations").invoke(result);
    return violations.stream().map(Object::toString).toList();
  }

  @Override
  public void close() throws IOException {
    loader.close();
  }
}
