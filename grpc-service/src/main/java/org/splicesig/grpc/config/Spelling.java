package org.splicesig.grpc.config;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.stream.IntStream;

/** Suggests what a mistyped name was meant to be. */
final class Spelling {
  private Spelling() {}

  static String hint(String typed, Collection<String> known) {
    String plain = typed.toLowerCase(Locale.ROOT);
    return known.stream()
        .filter(name -> distance(plain, name) <= Math.max(2, name.length() / 3))
        .min(Comparator.comparingInt(name -> distance(plain, name)))
        .or(() -> known.stream().filter(name -> name.startsWith(plain)).findFirst())
        .map(name -> "Did you mean '" + name + "'?")
        .orElse(known.isEmpty() ? "There are none." : "Choose from: " + String.join(", ", known));
  }

  /** Returns the Levenshtein distance, computed one row at a time. */
  private static int distance(String a, String b) {
    int[] row = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 0; i < a.length(); i++) {
      int diagonal = row[0]++;
      for (int j = 1; j < row.length; j++) {
        int replace = diagonal + (a.charAt(i) == b.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[b.length()];
  }
}
