package com.example.shop;

import java.io.File;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.Arrays;

/**
 * Runs {@link Shop} as a plug-in, from the class path in its first argument. Like many hosts, it
 * leaves the thread's context class loader as one that cannot see the plug-in.
 */
public final class PluginHost {
  private PluginHost() {}

  public static void main(String[] args) throws Exception {
    String[] jars = args[0].split(File.pathSeparator);
    URL[] urls = new URL[jars.length];
    for (int i = 0; i < jars.length; i++) {
      urls[i] = Path.of(jars[i]).toUri().toURL();
    }
    try (var loader = new URLClassLoader("plug-in", urls, ClassLoader.getPlatformClassLoader())) {
      loader
          .loadClass("com.example.shop.Shop")
          .getMethod("main", String[].class)
          .invoke(null, (Object) Arrays.copyOfRange(args, 1, args.length));
    }
  }
}
