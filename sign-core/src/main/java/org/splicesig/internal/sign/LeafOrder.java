package org.splicesig.internal.sign;

import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Arranges a batch's leaves. Lists come first, where those of a round size fill whole subtrees and
 * so have the smallest bundles. Single messages follow, with each stream's together, so that a
 * receiver of one stream gets paths that differ in about one node.
 */
final class LeafOrder {
  private static final int LISTS = 0;
  private static final int NO_STREAM = 1;

  private LeafOrder() {}

  /** Returns the requests' indexes in the order of their leaves, by a stable counting sort. */
  static int[] of(Batch batch) {
    int count = batch.requests.length;
    int[] groups = new int[count];
    Map<String, Integer> ofStream = new HashMap<>();
    @Nullable String stream = null;
    int group = NO_STREAM;
    for (int i = 0; i < count; i++) {
      SignRequest<?> request = batch.request(i);
      if (request instanceof BundleRequest) {
        groups[i] = LISTS;
        continue;
      }
      if (!Objects.equals(stream, request.stream)) {
        stream = request.stream;
        group = stream == null ? NO_STREAM : groupOf(stream, ofStream);
      }
      groups[i] = group;
    }
    int[] starts = new int[NO_STREAM + ofStream.size() + 2];
    for (int each : groups) {
      starts[each + 1]++;
    }
    for (int i = 1; i < starts.length; i++) {
      starts[i] += starts[i - 1];
    }
    int[] order = new int[count];
    for (int i = 0; i < count; i++) {
      order[starts[groups[i]]++] = i;
    }
    return order;
  }

  private static int groupOf(String stream, Map<String, Integer> ofStream) {
    Integer group = ofStream.get(stream);
    if (group == null) {
      group = NO_STREAM + 1 + ofStream.size();
      ofStream.put(stream, group);
    }
    return group;
  }
}
