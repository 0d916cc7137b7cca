package org.splicesig.grpc.sealers;

import java.io.IOException;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import org.splicesig.SignQueue;
import org.splicesig.keys.Sealer;

/** One plug-in's jars, which see the JDK and the sealer API but none of the server's libraries. */
final class PluginLoader extends URLClassLoader {
  private static final Set<String> API =
      Set.of(SignQueue.class.getPackageName(), Sealer.class.getPackageName());

  static {
    registerAsParallelCapable();
  }

  interface Task<T, E extends Exception> {
    T run() throws E;
  }

  private PluginLoader(URL[] jars) {
    super("plug-in", jars, new ApiLoader());
  }

  static PluginLoader of(List<Path> jars) throws IOException {
    URL[] urls = new URL[jars.size()];
    for (int i = 0; i < urls.length; i++) {
      urls[i] = jars.get(i).toUri().toURL();
    }
    return new PluginLoader(urls);
  }

  /** Runs a task with this as the context class loader, where libraries look up their classes. */
  <T, E extends Exception> T run(Task<T, E> task) throws E {
    Thread thread = Thread.currentThread();
    ClassLoader before = thread.getContextClassLoader();
    thread.setContextClassLoader(this);
    try {
      return task.run();
    } finally {
      thread.setContextClassLoader(before);
    }
  }

  /** Loads the JDK and the sealer API, in preference to any copy in the plug-in's jars. */
  private static final class ApiLoader extends ClassLoader {
    ApiLoader() {
      super(getPlatformClassLoader());
    }

    @Override
    protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
      if (API.contains(name.substring(0, Math.max(0, name.lastIndexOf('.'))))) {
        return Class.forName(name, false, Sealer.class.getClassLoader());
      }
      // The platform loader also hands out whatever is on the server's module path.
      Class<?> found = getParent().loadClass(name);
      String module = String.valueOf(found.getModule().getName());
      if (!module.startsWith("java.") && !module.startsWith("jdk.")) {
        throw new ClassNotFoundException(name);
      }
      return found;
    }
  }
}
