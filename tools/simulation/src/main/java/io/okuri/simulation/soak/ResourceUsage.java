package io.okuri.simulation.soak;

import io.okuri.engine.port.StorePort;
import java.lang.management.ManagementFactory;
import javax.management.JMException;
import javax.management.ObjectName;

/**
 * What the JVM holds after a full collection.
 *
 * @param requests those to the store, whether running or queued
 */
record ResourceUsage(long heapBytes, long threads, long requests) {
  /** The API does not show the node's queue of requests, so they are counted on the heap. */
  static ResourceUsage measure() {
    long heapBytes = 0;
    long requests = 0;
    for (String line : histogram().lines().toList()) {
      // Either "rank: instances bytes class" or "Total instances bytes".
      String[] fields = line.strip().split(" +", -1);
      if (fields[0].equals("Total")) {
        heapBytes = Long.parseLong(fields[2]);
      } else if (fields.length > 3 && fields[3].equals(StorePort.Request.class.getName())) {
        requests = Long.parseLong(fields[1]);
      }
    }
    return new ResourceUsage(
        heapBytes, ManagementFactory.getThreadMXBean().getThreadCount(), requests);
  }

  /** The live objects by class, largest first, as {@code jcmd GC.class_histogram} prints them. */
  static String histogram() {
    try {
      return (String)
          ManagementFactory.getPlatformMBeanServer()
              .invoke(
                  new ObjectName("com.sun.management:type=DiagnosticCommand"),
                  "gcClassHistogram",
                  new Object[] {new String[0]},
                  new String[] {String[].class.getName()});
    } catch (JMException e) {
      throw new IllegalStateException("the soak needs a JVM that gives a class histogram", e);
    }
  }
}
