package io.okuri.cli.command;

import io.okuri.Okuri;
import io.okuri.cli.console.CommandFailure;
import io.okuri.cli.console.ExitCode;
import io.okuri.spi.StoreProvider;
import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Set;
import java.util.jar.JarFile;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The jars of one directory. They come before the tool's own, so an adapter may bring another
 * version of a library that a bundled adapter uses. Only okuri's API is always the tool's.
 */
final class AdapterClassLoader extends URLClassLoader {
  private static final Set<String> API_PACKAGES =
      Set.of(Okuri.class.getPackageName(), StoreProvider.class.getPackageName());
  private static final String PROVIDERS = "META-INF/services/" + StoreProvider.class.getName();

  private final @Nullable ClassLoader displaced = Thread.currentThread().getContextClassLoader();

  private AdapterClassLoader(List<URL> jars) {
    super("adapters", jars.toArray(URL[]::new), AdapterClassLoader.class.getClassLoader());
  }

  /**
   * Loads a directory's jars, and makes them this thread's context loader. SDKs look there for
   * their parts, and threads that start later inherit it.
   */
  static AdapterClassLoader install(Path directory) {
    AdapterClassLoader jars = new AdapterClassLoader(jarsIn(directory));
    Thread.currentThread().setContextClassLoader(jars);
    return jars;
  }

  /** Leaves the jars open, since an SDK's threads may load classes as they wind down. */
  void uninstall() {
    Thread.currentThread().setContextClassLoader(displaced);
  }

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    String file = name.replace('.', '/') + ".class";
    boolean shared =
        API_PACKAGES.contains(name.substring(0, Math.max(0, name.lastIndexOf('.'))))
            || findResource(file) == null
            || getPlatformClassLoader().getResource(file) != null;
    if (shared) {
      return super.loadClass(name, resolve);
    }
    synchronized (getClassLoadingLock(name)) {
      Class<?> loaded = findLoadedClass(name);
      return loaded != null ? loaded : findClass(name);
    }
  }

  @Override
  public @Nullable URL getResource(String name) {
    URL own = findResource(name);
    return own != null ? own : super.getResource(name);
  }

  /** Adapters add to the bundled ones. Any other resource of these jars hides the tool's. */
  @Override
  public Enumeration<URL> getResources(String name) throws IOException {
    List<URL> found = Collections.list(findResources(name));
    if (found.isEmpty() || name.equals(PROVIDERS)) {
      found.addAll(Collections.list(getParent().getResources(name)));
    }
    return Collections.enumeration(found);
  }

  private static List<URL> jarsIn(Path directory) {
    if (!Files.isDirectory(directory)) {
      throw CommandFailure.usage(
          directory + " is not a directory. Name the one with the adapter's jars");
    }
    List<URL> jars = new ArrayList<>();
    try (Stream<Path> files = Files.list(directory)) {
      for (Path file : files.filter(path -> path.toString().endsWith(".jar")).sorted().toList()) {
        requireJar(file);
        jars.add(file.toUri().toURL());
      }
    } catch (IOException e) {
      throw new CommandFailure(ExitCode.FAILURE, "cannot list the adapters: " + e, e);
    }
    if (jars.isEmpty()) {
      throw CommandFailure.usage(directory + " has no jar. Put the adapter's jars directly in it");
    }
    return jars;
  }

  /** A class loader would pass over a broken jar in silence. */
  private static void requireJar(Path file) {
    try {
      new JarFile(file.toFile()).close();
    } catch (IOException e) {
      throw new CommandFailure(
          "cannot read " + file + " as a jar: " + e.getMessage() + ". Copy it again");
    }
  }
}
