package org.splicesig.cli;

import static java.util.stream.Collectors.joining;

import java.io.IOException;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.stream.IntStream;
import org.splicesig.Bundle;
import org.splicesig.RejectedException;

/** What the tests of bundles share. */
abstract class BundleFixture extends CommandFixture {
  /** Returns the lines "line FIRST" to "line LAST". */
  static String numbered(int first, int last) {
    return IntStream.rangeClosed(first, last).mapToObj(i -> "line " + i + "\n").collect(joining());
  }

  static byte[] decode(String base64) {
    return Base64.getDecoder().decode(base64.strip());
  }

  static String encode(byte[] bytes) {
    return Base64.getEncoder().encodeToString(bytes) + "\n";
  }

  /** Returns how many lines each bundle covers, and 0 for each signature. */
  static List<Integer> sizes(String output) throws RejectedException {
    List<Integer> sizes = new ArrayList<>();
    for (String line : output.lines().toList()) {
      sizes.add(Bundle.isBundle(decode(line)) ? Bundle.parse(decode(line)).size() : 0);
    }
    return sizes;
  }

  String bundled(String content, int lines, String... options) throws IOException {
    return signLines(content, join(options, "--bundle", "" + lines));
  }

  Result convert(String command, String content, String proofs, String... options)
      throws IOException {
    String log = write("log", content);
    return run(
        join(options, "bundle", command, "--lines", log, "--signatures", write("sigs", proofs)));
  }
}
