package org.splicesig.benchmarks;

import com.google.errorprone.annotations.CanIgnoreReturnValue;
import java.lang.reflect.Field;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds out whether this process hashes with vectors. The library has no API for that, so this
 * reads its private fields, and says "unknown" if they have changed. Only the measuring thread
 * calls it.
 */
final class VectorUse {
  private static final String SELECTOR = "org.splicesig.tree.VectorSelector";
  private static final String TRIAL_THREAD = "splicesig-vectors";
  private static final List<String> OBSERVED = new ArrayList<>();

  private VectorUse() {}

  /** Returns whether the library is timing its vector code, which keeps a core busy. */
  static boolean onTrial() {
    return Thread.getAllStackTraces().keySet().stream()
        .anyMatch(thread -> thread.getName().equals(TRIAL_THREAD));
  }

  /**
   * Returns "off", "on trial" or a width such as "512 bits", and adds it to the {@link #history}.
   */
  @CanIgnoreReturnValue
  static String observe() {
    String now = onTrial() ? "on trial" : width();
    if (OBSERVED.isEmpty() || !OBSERVED.get(OBSERVED.size() - 1).equals(now)) {
      OBSERVED.add(now);
    }
    return now;
  }

  /** Returns the states that were observed, in order, or else the present one. */
  static String history() {
    return OBSERVED.isEmpty() ? observe() : String.join(", then ", OBSERVED);
  }

  private static String width() {
    try {
      Object compressor = staticField(Class.forName(SELECTOR), "adopted");
      if (compressor == null) {
        return "off";
      }
      return Class.forName("jdk.incubator.vector.VectorSpecies")
              .getMethod("vectorBitSize")
              .invoke(staticField(compressor.getClass(), "S"))
          + " bits";
    } catch (ReflectiveOperationException e) {
      return "unknown";
    }
  }

  private static @Nullable Object staticField(Class<?> owner, String name)
      throws ReflectiveOperationException {
    Field field = owner.getDeclaredField(name);
    field.setAccessible(true);
    return field.get(null);
  }
}
