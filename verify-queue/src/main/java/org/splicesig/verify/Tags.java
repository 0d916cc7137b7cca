package org.splicesig.verify;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.splicesig.internal.Limit;

/** The waiting heads under each tag. Forcing a message forces its head, so heads are filed. */
final class Tags {
  private static final int FILING_BYTES = 240;

  private final Map<String, Set<Waiting>> heads = new HashMap<>();

  /** Files a head, and returns the bytes that this costs. */
  int file(String tag, Waiting head) {
    if (head.forced || !heads.computeIfAbsent(tag, absent -> new LinkedHashSet<>(2)).add(head)) {
      return 0;
    }
    if (head.tags == null) {
      head.tags = new ArrayList<>(1);
    }
    head.tags.add(tag);
    return FILING_BYTES + Limit.bytesOf(tag);
  }

  Set<Waiting> take(String tag) {
    Set<Waiting> filed = heads.remove(tag);
    return filed == null ? Set.of() : filed;
  }

  void remove(Waiting head) {
    if (head.tags != null) {
      for (String tag : head.tags) {
        Set<Waiting> filed = heads.get(tag);
        if (filed != null && filed.remove(head) && filed.isEmpty()) {
          heads.remove(tag);
        }
      }
    }
  }
}
